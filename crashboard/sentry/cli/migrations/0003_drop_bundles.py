from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("sentry_cli", "0002_requeue_bundles"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="assembly",
            name="bundle",
        ),
        migrations.DeleteModel(
            name="SourceBundle",
        ),
    ]
