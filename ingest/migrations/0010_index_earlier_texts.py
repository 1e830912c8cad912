from typing import Any

from django.db import migrations


def start_indexing(apps: Any, schema_editor: Any) -> None:
    """Leave the reading to a worker: see `ingest.maintenance.index_texts`."""
    crashes = apps.get_model("ingest", "Crash").objects.filter(identity=None).exclude(upload=None)
    for project in apps.get_model("ingest", "Project").objects.filter(is_deleted=False):
        if crashes.filter(project=project).exists():
            apps.get_model("ingest", "Change").objects.create(project=project, kind="index_texts")


class Migration(migrations.Migration):
    dependencies = [("ingest", "0009_report_texts_and_listings")]

    operations = [migrations.RunPython(start_indexing)]
