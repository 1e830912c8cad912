"""Keeping `SessionDay` in step with the counters that it sums. No row of it has zero sessions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from datetime import date
from typing import Any

from django.db import transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import QuerySet, Sum

from ingest.models import Project, SeenSession, SessionCount, SessionDay, Usage

Outcome = SeenSession.Outcome
_KEY = ("project_id", "app_version", "day", "os_name")
_SUMS = {
    SessionCount: ("sessions", "unhandled", "abnormal", "crashed"),
    Usage: ("sessions", "crashed"),
}

_FIND_KEY = "SELECT project_id, app_version, day, os_name FROM ingest_sessioncount WHERE id = %s"
_ADD = """
    INSERT INTO ingest_sessionday AS total
    (project_id, app_version, day, os_name, is_posted, sessions, unhandled, abnormal, crashed)
    VALUES (%s, %s, %s, %s, FALSE, %s, %s, %s, %s)
    ON CONFLICT (project_id, app_version, day, os_name, is_posted) DO UPDATE SET
    sessions = total.sessions + excluded.sessions, unhandled = total.unhandled + excluded.unhandled,
    abnormal = total.abnormal + excluded.abnormal, crashed = total.crashed + excluded.crashed"""


def add(cursor: CursorWrapper, by_counter: Mapping[int, Counter[Outcome]]) -> None:
    """Add what was added to these `SessionCount`s, taking the rows in order as they were."""
    by_day: dict[tuple[Any, ...], Counter[Outcome]] = defaultdict(Counter)
    for counter_id, added in by_counter.items():
        cursor.execute(_FIND_KEY, [counter_id])
        project_id, release, day, os_name = cursor.fetchone()
        by_day[project_id, release, day.isoformat(), os_name].update(added)
    for key, added in sorted(by_day.items()):
        if any(added.values()):
            faults = added[Outcome.UNHANDLED], added[Outcome.ABNORMAL], added[Outcome.CRASHED]
            cursor.execute(_ADD, [*key, added.total(), *faults])


def sum_posted(project_id: int, release: str, days: Collection[date]) -> None:
    """Sum some days of a release's `Usage` again. The project must be locked."""
    these_days = {"project": project_id, "app_version": release, "day__in": days}
    SessionDay.objects.filter(is_posted=True, **these_days).delete()
    _create_from(Usage.objects.filter(**these_days))


@transaction.atomic
def rebuild(project: Project) -> None:
    """Sum all of a project's counters, after they were written in bulk."""
    SessionDay.objects.filter(project=project).delete()
    _create_from(SessionCount.objects.filter(project=project, sessions__gt=0))
    _create_from(Usage.objects.filter(project=project))


def _create_from(counters: QuerySet[Any]) -> None:
    columns = _SUMS[counters.model]
    sums: list[Any] = [Sum(column) for column in columns]
    rows = []
    for values in counters.values_list(*_KEY).annotate(*sums):
        fields = dict(zip((*_KEY, *columns), values, strict=True))
        rows.append(SessionDay(is_posted=counters.model is Usage, **fields))
    SessionDay.objects.bulk_create(rows, batch_size=1000)
