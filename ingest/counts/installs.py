"""Reading how many installations crash. What has no crash with an id is left out.

A crash that may belong to several releases counts in each, unless `certain_only` leaves it out.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from ingest.counts.install_sketches import Installs, Sketches
from ingest.counts.install_store import PACKED, SUMMARY
from ingest.models import InstallCount, Project
from ingest.releases.coverage import Os
from symbols.base.batches import chunked


def are_known(project: Project) -> bool:
    """Tell whether any of the project's crashes has an installation's id."""
    return InstallCount.objects.filter(project=project).exists()


def of_releases(
    project: Project, releases: Collection[str] | None = None, *, certain_only: bool = False
) -> dict[str, Installs]:
    """Return the installations of these releases, or of all."""
    rows = _rows(project, certain_only).filter(issue=None, day=None).exclude(release="")
    return _read(rows if releases is None else rows.filter(release__in=releases), "release")


def of_release_days(project: Project, release: str) -> dict[date, Installs]:
    """Count only certain crashes. A phone that crashes on two OS versions in a day counts twice."""
    estimates = Count("pk", filter=Q(is_exact=False))
    sums = [Sum(column) for column in ("count", "crashes", "install_days")]
    rows = _day_rows(project, release).values_list("day").annotate(*sums, estimates=estimates)
    return {
        day: Installs(count, not estimated, crashes, install_days)
        for day, count, crashes, install_days, estimated in rows
    }


def of_release_days_by_os(project: Project, release: str) -> dict[date, dict[Os, Installs]]:
    found: dict[date, dict[Os, Installs]] = defaultdict(dict)
    rows = _day_rows(project, release).values_list("day", "os_name", "os_version", *SUMMARY)
    for day, os_name, os_version, *summary in rows:
        found[day][os_name, os_version] = Installs(*summary)
    return dict(found)


def of_issues_in_release(
    project: Project,
    release: str,
    issue_ids: Collection[int] | None = None,
    *,
    certain_only: bool = False,
) -> dict[int, Installs]:
    """Return the installations of these issues, or of all, by the issue's id."""
    rows = _rows(project, certain_only).filter(release=release, day=None, issue__isnull=False)
    if issue_ids is None:
        return _read(rows, "issue")
    found = {}
    for ids in chunked(issue_ids):
        found.update(_read(rows.filter(issue__in=ids), "issue"))
    return found


def _rows(project: Project, certain_only: bool) -> QuerySet[InstallCount]:
    rows = InstallCount.objects.filter(project=project)
    return rows.filter(is_certain=True) if certain_only else rows


def _day_rows(project: Project, release: str) -> QuerySet[InstallCount]:
    return _rows(project, certain_only=True).filter(release=release, issue=None).exclude(day=None)


def _read(rows: QuerySet[InstallCount], column: str) -> dict[Any, Installs]:
    """Sketches are loaded only where certain and uncertain crashes may share installations."""
    found, in_two_rows = {}, []
    for value, *summary in rows.values_list(column, *SUMMARY):
        if value in found:
            in_two_rows.append(value)
        found[value] = Installs(*summary)
    for values in chunked(in_two_rows):
        unions: dict[Any, Sketches] = defaultdict(Sketches)
        for value, *packed in rows.filter(**{f"{column}__in": values}).values_list(column, *PACKED):
            unions[value].merge(Sketches.unpack(packed))
        for value, union in unions.items():
            found[value] = union.summary()
    return found
