from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("symbols", "0004_short_ids_and_reindexing"),
    ]

    operations = [
        migrations.AddField(
            model_name="buildfile",
            name="index_version",
            field=models.PositiveSmallIntegerField(default=1),
        ),
    ]
