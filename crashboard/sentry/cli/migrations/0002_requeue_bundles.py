from typing import Any

from django.db import migrations


def requeue_bundles(apps: Any, schema_editor: Any) -> None:
    """Hand each stored source bundle to the indexer, the oldest first."""
    BuildUpload = apps.get_model("symbols", "BuildUpload")
    for bundle in apps.get_model("sentry_cli", "SourceBundle").objects.order_by("id"):
        name = f"{bundle.build_id}.src.zip"
        BuildUpload.objects.create(name=name, file=bundle.file.name, size=0)
        bundle.delete()


class Migration(migrations.Migration):
    dependencies = [
        ("sentry_cli", "0001_initial"),
        ("symbols", "0012_sources_of_uploads"),
    ]

    operations = [migrations.RunPython(requeue_bundles, migrations.RunPython.noop)]
