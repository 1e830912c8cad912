from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0025_spikes"),
    ]

    operations = [
        migrations.AddField(
            model_name="installcount",
            name="os_name",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="installcount",
            name="os_version",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AlterField(
            model_name="installcount",
            name="key",
            field=models.CharField(max_length=350),
        ),
    ]
