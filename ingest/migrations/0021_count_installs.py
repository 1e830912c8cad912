from typing import Any

from django.db import migrations


def count_installs(apps: Any, schema_editor: Any) -> None:
    """Leave the counting to a worker, so that the upgrade does not wait for it."""
    identified = apps.get_model("ingest", "Crash").objects.exclude(install=None)
    change = apps.get_model("ingest", "Change")
    for project_id in identified.values_list("project", flat=True).distinct():
        change.objects.create(project_id=project_id, kind="count_installs")


class Migration(migrations.Migration):
    dependencies = [("ingest", "0020_installs")]

    operations = [migrations.RunPython(count_installs)]
