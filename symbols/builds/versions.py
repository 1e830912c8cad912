"""Recording which app versions ship a build."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet

from symbols.base.text import storable
from symbols.base.version_names import normalise, release_of
from symbols.models import EVERY_PROJECT, Build, BuildVersion, VersionEdit


def versions_for(project_id: int) -> QuerySet[BuildVersion]:
    """Leave out what was uploaded for another project."""
    return BuildVersion.objects.filter(Q(project_id=project_id) | Q(project_id=EVERY_PROJECT))


def versions_named(app_version: str) -> QuerySet[BuildVersion]:
    return BuildVersion.objects.filter(version=normalise(storable(app_version).strip()))


@transaction.atomic
def add_version(
    build: Build, app_version: str, since: datetime, project_id: int = EVERY_PROJECT
) -> None:
    """A version that the build has already keeps its time."""
    version = normalise(app_version)
    row, is_new = BuildVersion.objects.get_or_create(
        build=build,
        version=version,
        project_id=project_id,
        defaults={"release": release_of(version), "since": since},
    )
    if is_new:
        VersionEdit.objects.create(short_id=build.short_id, release=row.release)


@transaction.atomic
def remove_versions(versions: QuerySet[BuildVersion]) -> int:
    """Take versions off their builds, and return the number of those builds."""
    rows = list(versions.select_related("build"))
    VersionEdit.objects.bulk_create(
        VersionEdit(short_id=row.build.short_id, release=row.release) for row in rows
    )
    BuildVersion.objects.filter(pk__in=[row.pk for row in rows]).delete()
    return len({row.build_id for row in rows})
