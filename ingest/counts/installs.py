"""Reading how many installations crash. What has no crash with an id is left out.

A crash that may belong to several releases counts in each, unless `certain_only` leaves it out.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date
from typing import Any

from django.db.models import Count, QuerySet
from django.db.models.functions import TruncDate

from ingest.counts.install_sketches import PACKED, SUMMARY, Sketches
from ingest.counts.sketch import SIZE, Sketch
from ingest.models import Crash, InstallCount, Project
from ingest.models.issues import is_crash_loop
from symbols.base.batches import chunked


@dataclass(frozen=True)
class Installs:
    count: int
    #: If not, `count` is an estimate.
    is_exact: bool
    #: How many crashes have an installation's id. This is never an estimate.
    crashes: int
    #: Each installation counts once for each day on which it crashed.
    install_days: int

    @property
    def is_crash_loop(self) -> bool:
        """Judged by the crashes that have an id."""
        return is_crash_loop(self.crashes, self.crashes - self.install_days)

    @property
    def relative_error(self) -> float:
        """The standard error of `count`, as a share of it."""
        return 0 if self.is_exact else SIZE**-0.5


def are_known(project: Project) -> bool:
    """Tell whether any of the project's crashes has an installation's id."""
    return InstallCount.objects.filter(project=project).exists()


def of_releases(
    project: Project, releases: Collection[str] | None = None, *, certain_only: bool = False
) -> dict[str, Installs]:
    """Return the installations of these releases, or of all."""
    rows = _rows(project, certain_only).filter(issue=None, day=None).exclude(release="")
    return _read(rows if releases is None else rows.filter(release__in=releases), "release")


def of_release_days(
    project: Project, release: str, *, certain_only: bool = False
) -> dict[date, Installs]:
    rows = _rows(project, certain_only).filter(release=release, issue=None)
    return _read(rows.exclude(day=None), "day")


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


def of_crashes(crashes: QuerySet[Crash]) -> Installs | None:
    """Count exactly, by reading each crash. This is for a few, such as those of the last hour."""
    identified = crashes.exclude(install=None).order_by()
    days = list(
        identified.values_list("install", TruncDate("occurred_at", tzinfo=UTC)).annotate(
            Count("pk")
        )
    )
    if not days:
        return None
    installs = {install for install, _, _ in days}
    return Installs(len(installs), True, sum(count for _, _, count in days), len(days))


def _rows(project: Project, certain_only: bool) -> QuerySet[InstallCount]:
    rows = InstallCount.objects.filter(project=project)
    return rows.filter(is_certain=True) if certain_only else rows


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
            unions[value].merge(Sketches(*map(Sketch.unpack, packed)))
        for value, union in unions.items():
            found[value] = Installs(*union.summary())
    return found
