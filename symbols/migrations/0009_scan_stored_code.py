from typing import Any

from django.db import migrations, models


def queue_reindexing(apps: Any, schema_editor: Any) -> None:
    """The newest files go first, since their builds are the ones that crash now."""
    reindexing = apps.get_model("symbols", "Reindexing")
    files = apps.get_model("symbols", "BuildFile").objects.filter(
        build__arch="arm64", has_code=True, index_version__lt=3
    )
    reindexing.objects.bulk_create(
        [reindexing(file_id=pk) for pk in files.order_by("-pk").values_list("pk", flat=True)],
        ignore_conflicts=True,
    )


class Migration(migrations.Migration):
    dependencies = [("symbols", "0008_drop_version_lists")]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="last_upload",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.RunPython(queue_reindexing, migrations.RunPython.noop),
    ]
