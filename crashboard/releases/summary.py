"""The figures of each release: in all, by OS version and by day.

A rate comes from sessions alone. Without them there are only shares of the project's crashes,
which grow with a release's use as much as with its faults.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product
from typing import NamedTuple

from django.db.models import Sum

from ingest.counts import installs
from ingest.counts.install_sketches import Installs
from ingest.models import Project, ProjectDay, ProjectRelease, ReleaseDay, SessionDay
from ingest.releases.order import Release
from ingest.releases.queries import SessionTotals, session_totals
from ingest.versions import version_key

#: Adoption is measured over so many days, up to the last that has sessions. That one is partial.
ADOPTION_DAYS = 2


@dataclass(frozen=True, slots=True)
class Figures:
    #: Those that are certainly its own.
    crashes: int
    #: Those on builds that other releases ship too. No other figure includes them.
    possible_crashes: int
    #: Its share of the project's crashes, or None if there are none. This is no rate.
    crash_share: float | None
    sessions: SessionTotals
    #: Its share of the project's sessions, or None if there are none.
    adoption: float | None


@dataclass(frozen=True, slots=True)
class Summary(Figures):
    """A release's whole life, but its adoption of late."""

    version: str
    #: None for a release that has no crash or session yet.
    first_day: date | None
    #: The installations that crashed. None if no crash names its installation.
    installs: Installs | None

    @property
    def omitted_crashes(self) -> int:
        """Those that its rate leaves out, if all its sessions are posted. An SDK counts its own."""
        if not self.sessions.posted or self.sessions.posted < self.sessions.sessions:
            return 0
        return max(self.crashes + self.possible_crashes - self.sessions.crashed, 0)


@dataclass(frozen=True, slots=True)
class DayFigures(Figures):
    day: date


class OsSessions(NamedTuple):
    os_name: str
    #: "" if the sessions name only the OS.
    os_version: str
    sessions: SessionTotals


def summaries(project: Project, releases: Sequence[Release]) -> list[Summary]:
    """Summarise some releases, in their given order."""
    return _summaries(project, dict(releases))


def of_versions(project: Project, versions: list[str], releases: list[Release]) -> list[Summary]:
    """A version that is not among `releases` has no crash or session yet."""
    first_days = dict(releases)
    return _summaries(project, {version: first_days.get(version) for version in versions})


def _summaries(project: Project, first_days: dict[str, date | None]) -> list[Summary]:
    versions = list(first_days)
    counts = ProjectRelease.objects.filter(project=project, release__in=versions)
    crashes = Counter({(row.release, row.is_certain): row.count for row in counts})
    all_crashes = project.days.aggregate(crashes=Sum("count"))["crashes"]
    sessions = session_totals(project, ("app_version",), app_version__in=versions)
    recent = _recent_sessions(project)
    all_recent = recent.total()
    affected = installs.of_releases(project, versions, certain_only=True)
    return [
        Summary(
            version=version,
            first_day=first_day,
            crashes=crashes[version, True],
            possible_crashes=crashes[version, False],
            crash_share=_share(crashes[version, True], all_crashes),
            installs=affected.get(version),
            sessions=sessions.get((version,), SessionTotals()),
            adoption=_share(recent[version], all_recent),
        )
        for version, first_day in first_days.items()
    ]


def _recent_sessions(project: Project) -> Counter[str]:
    days = SessionDay.objects.filter(project=project).values_list("day", flat=True)
    last_day = days.order_by("day").last()
    if not last_day:
        return Counter()
    span = (last_day - timedelta(ADOPTION_DAYS - 1), last_day)
    totals = session_totals(project, ("day", "app_version"), day__range=span)
    recent: Counter[str] = Counter()
    for (_day, version), total in totals.items():
        recent[version] += total.sessions
    return recent


def by_os(project: Project, version: str) -> list[OsSessions]:
    """Return the sessions that name their OS: by name, and then newest version first."""
    return by_os_of(project, [version])[version]


def by_os_of(project: Project, versions: Collection[str]) -> dict[str, list[OsSessions]]:
    by = ("app_version", "os_name", "os_version")
    totals = session_totals(project, by, app_version__in=versions)
    rows: dict[str, list[OsSessions]] = {version: [] for version in versions}
    for (version, os_name, os_version), sessions in totals.items():
        if os_name or os_version:
            rows[version].append(OsSessions(os_name, os_version, sessions))
    return {version: _in_order(its_rows) for version, its_rows in rows.items()}


def by_os_since(project: Project, first_day: date) -> list[OsSessions]:
    """Like `by_os`, for all releases together."""
    totals = session_totals(project, ("os_name", "os_version"), day__gte=first_day)
    rows = [OsSessions(name, version, sessions) for (name, version), sessions in totals.items()]
    return _in_order([row for row in rows if row.os_name or row.os_version])


def _in_order(rows: list[OsSessions]) -> list[OsSessions]:
    newest_first = sorted(rows, key=lambda row: version_key(row.os_version), reverse=True)
    return sorted(newest_first, key=lambda row: row.os_name.lower())


def by_day(
    project: Project, versions: Collection[str], days: Sequence[date]
) -> dict[str, list[DayFigures]]:
    """Return, for each release, its figures on each of the days, which are in order.

    The installations of a day are in `installs.of_release_days`.
    """
    span = (days[0], days[-1])
    counts = ReleaseDay.objects.filter(project=project, release__in=versions, day__range=span)
    sums = counts.values_list("release", "day", "is_certain").annotate(Sum("count"))
    crashes = Counter({tuple(key): count for *key, count in sums})
    project_days = ProjectDay.objects.filter(project=project, day__range=span)
    all_crashes = dict(project_days.values_list("day").annotate(Sum("count")))
    by = ("app_version", "day")
    sessions = session_totals(project, by, app_version__in=versions, day__range=span)
    all_sessions = session_totals(project, ("day",), day__range=span)

    by_version: dict[str, list[DayFigures]] = {version: [] for version in versions}
    for version, day in product(by_version, days):
        its_sessions = sessions.get((version, day), SessionTotals())
        everyones = all_sessions.get((day,), SessionTotals())
        figures = DayFigures(
            day=day,
            crashes=crashes[version, day, True],
            possible_crashes=crashes[version, day, False],
            crash_share=_share(crashes[version, day, True], all_crashes.get(day)),
            sessions=its_sessions,
            adoption=_share(its_sessions.sessions, everyones.sessions),
        )
        by_version[version].append(figures)
    return by_version


def _share(part: int, whole: int | None) -> float | None:
    return part / whole if whole else None
