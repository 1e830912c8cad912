from collections import defaultdict
from typing import Any

from django.db import migrations
from django.db.models import Q

from ingest.versions import normalise
from symbols.base.batches import chunked


def note_sent_versions(apps: Any, schema_editor: Any) -> None:
    """A crash whose version is that of its upload's fields is taken to have it from there."""
    crashes = apps.get_model("ingest", "Crash").objects
    stated = crashes.filter(inherits_app_version=False, upload__metadata__has_key="app_version")
    rows = stated.values_list("pk", "environment__app_version", "upload__metadata")
    by_version = defaultdict(list)
    for pk, app_version, metadata in rows.iterator():
        if app_version == metadata["app_version"]:
            by_version[normalise(app_version)].append(pk)
    for app_version, crash_ids in by_version.items():
        for ids in chunked(crash_ids):
            crashes.filter(pk__in=ids).update(sent_app_version=app_version)


def respell_fixes(apps: Any, schema_editor: Any) -> None:
    issues = apps.get_model("ingest", "Issue").objects
    for column in ("resolved_in", "own_resolved_in"):
        for version in set(issues.values_list(column, flat=True)):
            if version != normalise(version):
                issues.filter(**{column: version}).update(**{column: normalise(version)})


def start_updating(apps: Any, schema_editor: Any) -> None:
    """Leave the crashes and their counts to a worker: see `ingest.issues.update_crashes`."""
    has_versions = apps.get_model("symbols", "BuildVersion").objects.exists()
    follows_builds = Q(inherits_app_version=True) | ~Q(sent_app_version="")
    for project in apps.get_model("ingest", "Project").objects.filter(is_deleted=False):
        stored = project.facets.filter(key="app_version").values_list("value", flat=True)
        needs_respelling = any(version != normalise(version) for version in stored)
        if needs_respelling or (has_versions and project.crashes.filter(follows_builds).exists()):
            project.changes.create(kind="update_crashes")


class Migration(migrations.Migration):
    dependencies = [("ingest", "0023_sent_app_versions"), ("symbols", "0008_drop_version_lists")]

    operations = [
        migrations.RunPython(note_sent_versions),
        migrations.RunPython(respell_fixes),
        migrations.RunPython(start_updating),
    ]
