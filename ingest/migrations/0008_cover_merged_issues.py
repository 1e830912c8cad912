"""Release 0.1.0 wrote the outcome of a merge into the survivor, so that is what counts."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, F, OuterRef


def cover_merged_issues(apps: Any, schema_editor: Any) -> None:
    merged = apps.get_model("ingest", "Issue").objects.filter(merged_into__isnull=False)
    merged.update(status_covered_by=F("merged_into"), assignee_covered_by=F("merged_into"))


def mark_weak_decisions(apps: Any, schema_editor: Any) -> None:
    signatures = apps.get_model("ingest", "Signature").objects.filter(issue=OuterRef("pk"))
    decided = apps.get_model("ingest", "Issue").objects.exclude(status="open")
    weak = decided.filter(Exists(signatures), ~Exists(signatures.filter(weak=False)))
    weak.update(decided_while_weak=True)


class Migration(migrations.Migration):
    dependencies = [("ingest", "0007_decisions_that_survive")]

    operations = [
        migrations.RunPython(cover_merged_issues),
        migrations.RunPython(mark_weak_decisions),
    ]
