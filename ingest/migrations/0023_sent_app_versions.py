from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0022_session_repeats"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="trace",
            name="app_version",
        ),
        migrations.AddField(
            model_name="crash",
            name="sent_app_version",
            field=models.CharField(blank=True, max_length=100),
        ),
    ]
