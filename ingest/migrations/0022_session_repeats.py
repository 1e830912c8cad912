from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0021_count_installs"),
    ]

    operations = [
        migrations.AddField(
            model_name="sessioncount",
            name="identified",
            field=models.PositiveBigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="sessioncount",
            name="repeated",
            field=models.PositiveBigIntegerField(db_default=0),
        ),
    ]
