from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("triggers", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="arrival",
            name="lone_crash_ids",
            field=models.JSONField(default=list),
        ),
    ]
