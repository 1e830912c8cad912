from collections import Counter
from typing import Any

from django.db import migrations
from django.db.models import Sum

from ingest.versions import release_of

#: Each roll-up, and what it counts by besides the project and the release.
ROLLUPS = {
    "ProjectRelease": (),
    "ReleaseDay": ("day", "os_name", "os_version"),
    "IssueRelease": ("issue_id",),
    "IssueReleaseDay": ("issue_id", "day"),
}
IN_LEDGER = {"os_name": "environment__os_name", "os_version": "environment__os_version"}


def count_releases(apps: Any, schema_editor: Any) -> None:
    ledger = apps.get_model("ingest", "Tally").objects.exclude(environment__app_version="")
    for name, fields in ROLLUPS.items():
        paths = [IN_LEDGER.get(field, field) for field in fields]
        sums = ledger.values_list("issue__project", "environment__app_version", *paths)
        counts: Counter[tuple[Any, ...]] = Counter()
        for project_id, app_version, *key, count in sums.annotate(Sum("count")).iterator():
            counts[(project_id, release_of(app_version), *key)] += count

        model = apps.get_model("ingest", name)
        columns = ("project_id", "release", *fields)
        rows = (
            model(**dict(zip(columns, key, strict=True)), is_certain=True, count=count)
            for key, count in counts.items()
        )
        model.objects.bulk_create(rows, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("ingest", "0016_releases")]

    operations = [migrations.RunPython(count_releases)]
