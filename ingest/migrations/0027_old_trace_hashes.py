from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0026_installs_by_os"),
    ]

    operations = [
        # True for the traces that exist, and False for all later ones.
        migrations.AddField(
            model_name="trace",
            name="has_old_hash",
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name="trace",
            name="has_old_hash",
            field=models.BooleanField(default=False),
        ),
    ]
