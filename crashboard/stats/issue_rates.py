"""An issue's crashes against the sessions in which they could have happened.

A crash counts only where sessions were counted for its day, release and OS. Otherwise a release
without an SDK would add its crashes to the sessions of the others.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from django.db.models import Sum

from ingest.models import Issue, Project, SessionDay, Tally
from ingest.releases.coverage import Os, covering_os
from ingest.releases.queries import session_totals
from ingest.versions import release_of

#: Among fewer sessions, one crash would dwarf every other point of a chart.
MIN_SESSIONS = 100


class SessionGroup(NamedTuple):
    """The sessions of one release on one day and OS, and the issue's crashes among them."""

    day: date
    release: str
    os: Os
    sessions: int
    crashes: int


@dataclass(frozen=True)
class Rate:
    """Some groups, added up by day."""

    sessions: Counter[date] = field(default_factory=Counter)
    crashes: Counter[date] = field(default_factory=Counter)

    def add(self, group: SessionGroup) -> None:
        self.sessions[group.day] += group.sessions
        self.crashes[group.day] += group.crashes

    def per_thousand(self, first: date, last: date) -> float | None:
        days = [day for day in self.sessions if first <= day <= last]
        sessions = sum(self.sessions[day] for day in days)
        crashes = sum(self.crashes[day] for day in days)
        return 1000 * crashes / sessions if sessions >= MIN_SESSIONS else None


def has_sessions(project: Project) -> bool:
    return SessionDay.objects.filter(project=project).exists()


def session_groups(issue: Issue, first: date, last: date) -> list[SessionGroup]:
    by = ("day", "app_version", "os_name", "os_version")
    totals = session_totals(issue.project, by, day__range=(first, last))
    sessions: dict[tuple[date, str], dict[Os, int]] = defaultdict(dict)
    for (day, release, os_name, os_version), total in totals.items():
        sessions[day, release][os_name, os_version] = total.sessions

    crashes: Counter[tuple[date, str, Os]] = Counter()
    for day, release, os, count in _crashes(issue, first, last):
        if covering := covering_os(os, sessions.get((day, release), {})):
            crashes[day, release, covering] += count

    found = []
    for (day, release), by_os in sessions.items():
        for os, count in by_os.items():
            found.append(SessionGroup(day, release, os, count, crashes[day, release, os]))
    return found


def _crashes(issue: Issue, first: date, last: date) -> Iterator[tuple[date, str, Os, int]]:
    """No roll-up has both the release and the OS of an issue's crashes, so read the ledger."""
    tallies = Tally.objects.filter(issue=issue, day__range=(first, last))
    rows = tallies.values_list(
        "day", "environment__app_version", "environment__os_name", "environment__os_version"
    )
    for day, app_version, os_name, os_version, count in rows.annotate(Sum("count")):
        yield day, release_of(app_version), (os_name, os_version), count
