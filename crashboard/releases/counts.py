"""A release's sessions and crashes by day and system, and the days on which they were unusual."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from datetime import date
from math import log
from typing import NamedTuple

#: A day is unusual if its crashes are off by this share, and by so many standard deviations.
UNUSUAL_CHANGE = 0.1
UNUSUAL_DEVIATIONS = 2

#: None stands for all the days that are pooled.
Day = date | None


class Place(NamedTuple):
    day: Day
    #: Whatever else must be equal, such as the environment and the OS.
    system: tuple[str, ...] = ()

    def pooled(self, days_apart: Container[Day]) -> "Place":
        return self if self.day in days_apart else Place(None, self.system)


@dataclass(slots=True)
class Count:
    sessions: float = 0
    crashes: float = 0


Counts = dict[Place, Count]


@dataclass(slots=True)
class Fit:
    """Some crashes, beside the number that a rate predicts."""

    seen: float = 0
    expected: float = 0

    def add(self, seen: float, expected: float) -> None:
        self.seen += seen
        self.expected += expected


def pooled(counts: Counts, days_apart: Container[Day] = ()) -> Counts:
    sums: Counts = defaultdict(Count)
    for place, count in counts.items():
        total = sums[place.pooled(days_apart)]
        total.sessions += count.sessions
        total.crashes += count.crashes
    return sums


def usual_crashes(counts: Counts) -> dict[Place, float]:
    """Return the crashes that each place would have at its system's average rate, if any."""
    overall = pooled(counts)
    usual = {}
    for place, count in counts.items():
        system = overall[Place(None, place.system)]
        if system.crashes and count.sessions:
            usual[place] = count.sessions * system.crashes / system.sessions
    return usual


def daily_fits(counts: Counts, expected: dict[Place, float]) -> dict[Day, Fit]:
    days: dict[Day, Fit] = defaultdict(Fit)
    for place, crashes in expected.items():
        days[place.day].add(counts[place].crashes, crashes)
    return days


def unusual_days(counts: Counts) -> set[Day]:
    """Set aside the most unusual day, until those that remain agree with their own average."""
    usual = daily_fits(counts, usual_crashes(counts))
    unusual = set()
    while usual:
        fits = usual.values()
        level = sum(fit.seen for fit in fits) / sum(fit.expected for fit in fits)
        deviances = {day: _deviance(fit.seen, fit.expected * level) for day, fit in usual.items()}
        worst = max(deviances, key=deviances.__getitem__)
        if deviances[worst] < UNUSUAL_DEVIATIONS**2:
            break
        unusual.add(worst)
        del usual[worst]
    return unusual


def _deviance(seen: float, mean: float) -> float:
    """Return about the square of how many standard deviations a count is from its mean."""
    if abs(seen - mean) <= UNUSUAL_CHANGE * mean:
        return 0
    surprise = seen * log(seen / mean) if seen else 0
    return 2 * (surprise - seen + mean)
