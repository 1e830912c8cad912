"""A project's releases, and the order in which they came out."""

from bisect import bisect_left
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from django.db import connection
from django.db.models import OuterRef, Subquery

from ingest.formats.fields.releases import version_of
from ingest.models import Project, ProjectRelease, ReleaseDay
from ingest.versions import VersionKey, release_of, version_key

# It skips through the index from one release to the next. GROUP BY would read every day of each.
_FIRST_SESSIONS = """
    WITH RECURSIVE releases (name) AS (
        SELECT CAST('' AS TEXT)
        UNION ALL
        SELECT (
            SELECT MIN(app_version) FROM ingest_sessionday
            WHERE project_id = %(project)s AND app_version > name
        ) FROM releases WHERE name IS NOT NULL
    )
    SELECT name, (
        SELECT day FROM ingest_sessionday
        WHERE project_id = %(project)s AND app_version = name ORDER BY day LIMIT 1
    ) FROM releases WHERE name > ''
"""


class Release(NamedTuple):
    #: See `versions.release_of`.
    version: str
    #: The day of its first session, or of the first crash that is or may be its own.
    first_day: date


def releases_of(project: Project) -> list[Release]:
    """Return every release that has a crash or a session, oldest first."""
    first_days: dict[str, date] = {}
    for version, day in (*_first_crashes(project), *_first_sessions(project)):
        if day:  # Its only crash may have been deleted this moment.
            first_days[version] = min(day, first_days.get(version, day))
    return sorted((Release(*each) for each in first_days.items()), key=_age)


def names_for(text: str) -> list[str]:
    """Return the releases that a person may mean, likeliest first: "2.1" for "app@v2.1+7"."""
    return [text, release_of(text), release_of(version_of(text) or text)]


def find_release(releases: Iterable[Release], text: str) -> Release | None:
    by_name = {release.version: release for release in releases}
    return next((by_name[name] for name in names_for(text) if name in by_name), None)


def older_than(releases: list[Release], version: str) -> list[Release]:
    """Return the releases before one, nearest first. It need not be among them yet."""
    own = find_release(releases, version) or Release(version, date.max)
    return releases[: bisect_left(releases, _age(own), key=_age)][::-1]


def _age(release: Release) -> tuple[VersionKey, date, str]:
    """Numbers order themselves. Words, such as commits, follow them in the order of their days."""
    return version_key(release.version)._replace(word=""), release.first_day, release.version


def _first_crashes(project: Project) -> Iterable[tuple[str, date]]:
    days = ReleaseDay.objects.filter(project=project, release=OuterRef("release"))
    first_day = Subquery(days.order_by("day").values("day")[:1])
    return ProjectRelease.objects.filter(project=project).values_list("release", first_day)


def _first_sessions(project: Project) -> Iterable[tuple[str, date]]:
    with connection.cursor() as cursor:
        cursor.execute(_FIRST_SESSIONS, {"project": project.pk})
        return list(cursor.fetchall())
