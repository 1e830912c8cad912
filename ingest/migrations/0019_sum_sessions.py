from typing import Any

from django.db import migrations
from django.db.models import F, Sum

from ingest.versions import release_of

SUMS = ("sessions", "unhandled", "abnormal", "crashed")


def name_releases(apps: Any, schema_editor: Any) -> None:
    """Move what was counted under "v2.1" to "2.1"."""
    counters = apps.get_model("ingest", "SessionCount").objects
    seen_sessions = apps.get_model("ingest", "SeenSession").objects
    versions = counters.values_list("app_version", flat=True).distinct()
    misspelled = [version for version in versions if release_of(version) != version]
    for old in counters.filter(app_version__in=misspelled):
        key = ("project_id", "day", "environment", "os_name", "os_version")
        new, _ = counters.get_or_create(
            app_version=release_of(old.app_version), **{name: getattr(old, name) for name in key}
        )
        counters.filter(pk=new.pk).update(**{name: F(name) + getattr(old, name) for name in SUMS})
        seen_sessions.filter(counter=old).update(counter=new)
        old.delete()


def sum_days(apps: Any, schema_editor: Any) -> None:
    model = apps.get_model("ingest", "SessionDay")
    counters = apps.get_model("ingest", "SessionCount").objects.filter(sessions__gt=0)
    key = ("project_id", "app_version", "day", "os_name")
    sums: list[Any] = [Sum(name) for name in SUMS]
    rows = (
        model(is_posted=False, **dict(zip((*key, *SUMS), values, strict=True)))
        for values in counters.values_list(*key).annotate(*sums)
    )
    model.objects.bulk_create(rows, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("ingest", "0018_usage")]

    operations = [migrations.RunPython(name_releases), migrations.RunPython(sum_days)]
