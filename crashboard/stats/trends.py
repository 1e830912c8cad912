"""Crashes per UTC day and OS version, read from the roll-ups."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from crashboard.stats.os_versions import OsVersion
from ingest.facts import EARLIEST
from ingest.models import Issue, IssueDay, Project, ProjectDay

Days = QuerySet[IssueDay] | QuerySet[ProjectDay]


@dataclass(frozen=True)
class Series:
    os: OsVersion
    counts: list[int]

    @property
    def os_name(self) -> str | None:
        return self.os.name or None

    @property
    def os_version(self) -> str | None:
        return self.os.version or None

    @property
    def beta(self) -> bool:
        return self.os.beta

    @property
    def total(self) -> int:
        return sum(self.counts)


@dataclass(frozen=True)
class Trend:
    #: Every day of the range, oldest first.
    days: list[date]
    #: In version order, with the unknown last.
    series: list[Series]

    @property
    def total(self) -> int:
        return sum(series.total for series in self.series)

    def by_major(self) -> "Trend":
        """Add up the versions of each major one, which is a beta only if they all are."""
        parts = defaultdict(list)
        for series in self.series:
            parts[series.os.major].append(series)
        merged = []
        for major, own in parts.items():
            is_beta = all(series.beta for series in own)
            by_day = zip(*(series.counts for series in own), strict=True)
            merged.append(Series(major._replace(beta=is_beta), [sum(day) for day in by_day]))
        return Trend(self.days, merged)


def today() -> date:
    return timezone.now().date()


def for_issue(issue: Issue, days: int | None, exact: bool = True) -> Trend:
    """Return the last `days` days up to today, or all time for None."""
    return _trend(issue.days.all(), days, exact)


def for_project(project: Project, days: int | None, exact: bool = True) -> Trend:
    return _trend(project.days.all(), days, exact)


def _trend(rollup: Days, days: int | None, exact: bool) -> Trend:
    last = today()
    first = EARLIEST.date()
    if days is not None:
        first = last - timedelta(min(days - 1, (last - first).days))
    within = rollup.filter(day__range=(first, last), count__gt=0)
    rows = list(within.values_list("day", "os_name", "os_version", "beta", "count"))
    if days is None:
        first = min((day for day, *_ in rows), default=last)
    length = (last - first).days + 1
    counts: dict[tuple[str, str, bool], list[int]] = defaultdict(lambda: [0] * length)
    for day, name, version, beta, count in rows:
        counts[name, version, beta][(day - first).days] = count
    series = [Series(OsVersion(*key), own) for key, own in counts.items()]
    series.sort(key=lambda each: each.os.order)
    trend = Trend([first + timedelta(offset) for offset in range(length)], series)
    return trend if exact else trend.by_major()
