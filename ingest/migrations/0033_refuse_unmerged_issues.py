"""Issues that a person took apart before there were matches are not matched either."""

from typing import Any

from django.db import migrations


def refuse_unmerged_issues(apps: Any, schema_editor: Any) -> None:
    match = apps.get_model("ingest", "Match")
    unmerges = apps.get_model("ingest", "Activity").objects.filter(kind="unmerged", text="")
    pairs = unmerges.exclude(other=None).order_by().values_list("issue__project", "issue", "other")
    match.objects.bulk_create(
        match(project_id=project_id, state="refused", issue_id=left_id, other_id=holder_id)
        for project_id, holder_id, left_id in pairs.distinct()
    )


class Migration(migrations.Migration):
    dependencies = [("ingest", "0032_variants")]

    operations = [migrations.RunPython(refuse_unmerged_issues)]
