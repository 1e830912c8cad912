from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0029_index"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="trace",
            name="terms",
        ),
    ]
