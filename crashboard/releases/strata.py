"""Deciding which sessions of two releases are alike, and how much their crashes bunch."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from math import log, sqrt
from typing import NamedTuple

from crashboard.releases.ratios import MAX_RATIO, Likelihood, Stratum

#: Days are kept apart if that leaves this much of the information that pooling them would give.
MIN_SAME_DAY_INFORMATION = 2 / 3
#: A day is unusual if the baseline's crashes are off by this share and by two standard deviations.
UNUSUAL_CHANGE = 0.1
UNUSUAL_DEVIANCE = 2**2
#: Crashes bunch if they vary more than chance allows, by so many standard deviations.
BUNCHING_DEVIATIONS = 4
#: The most crashes that one unidentified installation is assumed to add in a day.
MAX_LOOP = 100


class Place(NamedTuple):
    #: None stands for all the days that are pooled.
    day: date | None
    #: Whatever else must be equal, such as the environment and the OS.
    system: tuple[str, ...] = ()


@dataclass(slots=True)
class Count:
    sessions: float = 0
    crashes: float = 0

    def add(self, other: "Count") -> None:
        self.sessions += other.sessions
        self.crashes += other.crashes


#: One release's sessions and crashes.
Counts = dict[Place, Count]


class Strata:
    """Pairs a release's counts with its baseline's.

    Comparing each day with itself cancels an outage, and crashes that have yet to arrive. But a
    baseline that people have left has few sessions on the release's days, or none. Then the days
    are pooled, except those on which the baseline itself was unusual.
    """

    def __init__(self, release: Counts, baseline: Counts) -> None:
        self._release, self._baseline = release, baseline
        self._days_apart = {place.day for place in (*release, *baseline)}
        self._strata = self._paired()
        pooled = _paired(_pooled(release, set()), _pooled(baseline, set()))
        enough = MIN_SAME_DAY_INFORMATION * _information(pooled)
        self.is_by_day = _information(self._strata) >= enough
        if not self.is_by_day:
            self._days_apart = _unusual_days(baseline)
            self._strata = self._paired()

    def all(self) -> list[Stratum]:
        return list(self._strata.values())

    def total(self) -> Stratum:
        """Sum what is compared. Sessions that have no like in the other release are not."""
        strata = self.all()
        return Stratum(
            sum(each.sessions for each in strata),
            sum(each.crashes for each in strata),
            sum(each.baseline_sessions for each in strata),
            sum(each.baseline_crashes for each in strata),
        )

    def expected(self) -> float:
        """Return the crashes that the release would have at its baseline's rates."""
        strata = self.all()
        return sum(s.sessions * s.baseline_crashes / s.baseline_sessions for s in strata)

    def dispersion(self, unidentified_share: float) -> float:
        """Estimate the size of a bunch of crashes, of which this share names no installation.

        A worse release is worse every day, and a crash loop passes. So the sign of one is a ratio
        that differs between days. This is Pearson's estimate, as in quasi-Poisson regression.
        """
        compared = [each for each in self._release if _pool(each, self._days_apart) in self._strata]
        freedom = len({place.day for place in compared}) - 1
        if not unidentified_share or freedom < 1:
            return 1
        misfit = self._misfit(Likelihood(self.all()).estimate())
        if misfit < freedom + BUNCHING_DEVIATIONS * sqrt(2 * freedom):
            return 1
        return min(misfit / freedom, max(MAX_LOOP * unidentified_share, 1))

    def _misfit(self, ratio: float | None) -> float:
        """Return the chi-square of each release's daily crashes, if one ratio held throughout."""
        ratio = MAX_RATIO if ratio is None else ratio
        seen: dict[object, float] = defaultdict(float)
        expected: dict[object, float] = defaultdict(float)
        rates = {}
        for place, stratum in self._strata.items():
            crashes = stratum.crashes + stratum.baseline_crashes
            rates[place] = crashes / (stratum.sessions * ratio + stratum.baseline_sessions)
            seen["baseline", place.day] += stratum.baseline_crashes
            expected["baseline", place.day] += stratum.baseline_sessions * rates[place]
        for place, count in self._release.items():
            if rate := rates.get(_pool(place, self._days_apart)):
                seen["release", place.day] += count.crashes
                expected["release", place.day] += count.sessions * rate * ratio
        return sum((seen[key] - mean) ** 2 / mean for key, mean in expected.items() if mean)

    def _paired(self) -> dict[Place, Stratum]:
        apart = self._days_apart
        return _paired(_pooled(self._release, apart), _pooled(self._baseline, apart))


def _pool(place: Place, days_apart: set[date | None]) -> Place:
    return place if place.day in days_apart else Place(None, place.system)


def _pooled(counts: Counts, days_apart: set[date | None]) -> Counts:
    pooled: Counts = defaultdict(Count)
    for place, count in counts.items():
        pooled[_pool(place, days_apart)].add(count)
    return pooled


def _paired(release: Counts, baseline: Counts) -> dict[Place, Stratum]:
    strata = {}
    for place, ours in release.items():
        theirs = baseline.get(place)
        if theirs and theirs.sessions and ours.sessions:
            strata[place] = Stratum(ours.sessions, ours.crashes, theirs.sessions, theirs.crashes)
    return strata


def _information(strata: dict[Place, Stratum]) -> float:
    """A stratum is worth about as much as its smaller side."""
    return sum(1 / (1 / each.sessions + 1 / each.baseline_sessions) for each in strata.values())


def _unusual_days(counts: Counts) -> set[date | None]:
    """Set aside the most unusual day, until those that remain agree with their own average."""
    usual = _by_day(counts)
    unusual = set()
    while usual:
        level = sum(day.seen for day in usual.values()) / sum(d.expected for d in usual.values())
        deviances = {day: crashes.deviance(level) for day, crashes in usual.items()}
        worst = max(deviances, key=deviances.__getitem__)
        if deviances[worst] < UNUSUAL_DEVIANCE:
            break
        unusual.add(worst)
        del usual[worst]
    return unusual


@dataclass(slots=True)
class _Day:
    seen: float = 0
    #: At the average rate of each of its systems.
    expected: float = 0

    def deviance(self, level: float) -> float:
        """Return about the square of how many standard deviations it is from that level."""
        mean = self.expected * level
        if abs(self.seen - mean) <= UNUSUAL_CHANGE * mean:
            return 0
        surprise = self.seen * log(self.seen / mean) if self.seen else 0
        return 2 * (surprise - self.seen + mean)


def _by_day(counts: Counts) -> dict[date | None, _Day]:
    overall = _pooled(counts, set())
    days: dict[date | None, _Day] = defaultdict(_Day)
    for place, count in counts.items():
        system = overall[Place(None, place.system)]
        if system.crashes and count.sessions:
            days[place.day].seen += count.crashes
            days[place.day].expected += count.sessions * system.crashes / system.sessions
    return days
