"""Crashes per UTC day and OS or app version, read from the roll-ups."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Generic, TypeVar

from django.db.models import QuerySet
from django.utils import timezone

from crashboard.stats import app_versions
from crashboard.stats.app_versions import AppVersion
from crashboard.stats.os_versions import OsVersion
from ingest.facts import EARLIEST
from ingest.models import Issue, IssueDay, Project, ProjectDay
from ingest.releases.order import Release

Days = QuerySet[IssueDay] | QuerySet[ProjectDay]
Version = TypeVar("Version", bound=OsVersion | AppVersion, covariant=True)

#: Of more releases than this, a trend adds up those with the fewest crashes.
MAX_RELEASES = 12


@dataclass(frozen=True)
class Series(Generic[Version]):
    version: Version
    counts: list[int]

    @property
    def total(self) -> int:
        return sum(self.counts)


@dataclass(frozen=True)
class Trend(Generic[Version]):
    #: Every day of the range, oldest first.
    days: list[date]
    #: In version order, with the unknown last.
    series: Sequence[Series[Version]]

    @property
    def total(self) -> int:
        return sum(series.total for series in self.series)


AnyTrend = Trend[OsVersion | AppVersion]


def today() -> date:
    return timezone.now().date()


def last_days(count: int, until: date) -> list[date]:
    """Return so many days, oldest first."""
    return [until - timedelta(ago) for ago in reversed(range(count))]


def for_issue(issue: Issue, days: int | None, exact: bool = True) -> Trend[OsVersion]:
    """Return the last `days` days up to today, or all time for None."""
    return _trend(issue.days.all(), days, exact)


def for_project(project: Project, days: int | None, exact: bool = True) -> Trend[OsVersion]:
    return _trend(project.days.all(), days, exact)


def by_major(trend: Trend[OsVersion]) -> Trend[OsVersion]:
    """Add up the versions of each major one, which is a beta only if they all are."""
    parts = defaultdict(list)
    for series in trend.series:
        parts[series.version.major].append(series)
    merged = []
    for major, own in parts.items():
        is_beta = all(series.version.beta for series in own)
        merged.append(Series(major._replace(beta=is_beta), _sums(own, trend.days)))
    return Trend(trend.days, merged)


def by_release(issue: Issue, by_os: Trend[OsVersion], releases: list[Release]) -> Trend[AppVersion]:
    """Split the crashes of an issue's trend by release instead, in the order of `releases`."""
    days = by_os.days
    counts: dict[str, list[int]] = defaultdict(lambda: [0] * len(days))
    rows = issue.release_days.filter(day__range=(days[0], days[-1]), is_certain=True, count__gt=0)
    for release, day, count in rows.values_list("release", "day", "count"):
        counts[release][(day - days[0]).days] = count
    known = [Series(AppVersion.of(name), counts[name]) for name, _ in releases if name in counts]
    totals = zip(_sums(by_os.series, days), _sums(known, days), strict=True)
    # The two roll-ups are read one after the other, and a crash may arrive in between.
    unknown = Series(app_versions.UNKNOWN, [max(whole - part, 0) for whole, part in totals])

    smallest = sorted(known, key=lambda series: -series.total)[MAX_RELEASES:]
    others = Series(app_versions.OTHERS, _sums(smallest, days))
    left_out = {series.version for series in smallest}
    shown = [series for series in known if series.version not in left_out]
    return Trend(days, [series for series in (*shown, others, unknown) if series.total])


def _sums(parts: Iterable[Series[Version]], days: list[date]) -> list[int]:
    by_day = zip([0] * len(days), *(series.counts for series in parts), strict=True)
    return [sum(counts) for counts in by_day]


def _trend(rollup: Days, days: int | None, exact: bool) -> Trend[OsVersion]:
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
    series.sort(key=lambda each: each.version.order)
    trend = Trend([first + timedelta(offset) for offset in range(length)], series)
    return trend if exact else by_major(trend)
