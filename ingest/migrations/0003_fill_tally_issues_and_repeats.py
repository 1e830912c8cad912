from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def fill_tally_issues(apps: Any, schema_editor: Any) -> None:
    trace = apps.get_model("ingest", "Trace").objects.filter(pk=OuterRef("trace"))
    tallies = apps.get_model("ingest", "Tally").objects
    tallies.update(issue=Subquery(trace.values("signature__issue")))


def fill_repeats(apps: Any, schema_editor: Any) -> None:
    crashes = apps.get_model("ingest", "Crash").objects
    repeat_model = apps.get_model("ingest", "Repeat")
    uploads = apps.get_model("ingest", "Upload").objects.exclude(repeats=[])
    for upload_id, crash_ids in uploads.values_list("pk", "repeats").iterator():
        stored = crashes.filter(pk__in=crash_ids).values_list("pk", flat=True)
        repeat_model.objects.bulk_create(
            repeat_model(upload_id=upload_id, crash_id=pk) for pk in stored
        )


class Migration(migrations.Migration):
    dependencies = [("ingest", "0002_changes_in_steps")]

    operations = [migrations.RunPython(fill_tally_issues), migrations.RunPython(fill_repeats)]
