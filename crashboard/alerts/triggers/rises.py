"""Telling a spike from an issue's usual crashes. This needs no Django.

Crashes count at the time they happened, so a backlog that arrives at once is no rise.
"""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median_low
from typing import NamedTuple, Protocol

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)

#: A sudden rise shows in a short window. That of a rare crash, or one that phones report hours
#: later, shows only in a long one.
WINDOWS = (5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY)
#: A spike is more than this many times the usual, beyond what chance explains.
FACTOR = 3
CHANCE = 0.01
MIN_INSTALLS = 10
#: An issue is young until it is this many windows old. It then takes many crashes to spike.
HISTORY_WINDOWS = 5
#: This much history is enough for any window.
LONGEST_HISTORY = 30 * HOUR
MIN_CRASHES_WHILE_YOUNG = 100
EARLIER_DAYS = 7
#: On earlier days the window is widened by this much at both ends, to have more to go on.
MARGIN = 30 * MINUTE
RUSH_MARGIN = 5 * MINUTE
CALM_PERIOD = HOUR
#: A slow spike has quiet hours, so its calm must last as long as it took for this many crashes.
CALM_CRASHES = 60
#: A spike that lasts this long has become the issue's usual rate.
LONGEST_SPIKE = DAY


class Period(NamedTuple):
    """From just after `start`, up to and including `end`."""

    start: datetime
    end: datetime

    @property
    def length(self) -> timedelta:
        return self.end - self.start

    def lead_up(self) -> "Period":
        """Return the period before this one: as long, but at least an hour."""
        return Period(self.start - max(self.length, HOUR), self.start)


class SampledCrash(NamedTuple):
    install: int | None
    #: Imported crashes are history, but never part of a spike.
    is_live: bool


class Timeline(Protocol):
    """What is known of one issue's crashes, and of the app's use."""

    @property
    def first_seen(self) -> datetime: ...

    def project_first_seen(self) -> datetime:
        """Return since when a crash of this issue would have been reported."""

    def count(self, period: Period) -> int: ...

    def sample(self, period: Period) -> list[SampledCrash]:
        """Return the period's crashes, or the latest if they are many."""

    def traffic_growth(self, period: Period) -> float:
        """Return how many times as much the app was used as is usual."""


@dataclass(frozen=True, slots=True)
class Rise:
    window: timedelta
    crashes: int
    #: How many crashes the issue's history and the traffic account for.
    expected: float

    def __str__(self) -> str:
        length = f"{self.minutes} minutes" if self.minutes <= 60 else f"{self.minutes // 60} hours"
        expected = f"about {self.expected:,.0f}" if self.expected >= 1 else "at most 1"
        return f"{self.crashes:,} crashes in {length}, against {expected} expected"

    @property
    def minutes(self) -> int:
        return self.window // MINUTE


def find_rise(timeline: Timeline, now: datetime, calm_since: datetime | None = None) -> Rise | None:
    """Look at each window that ends now, unless it reaches back into an earlier spike."""
    if timeline.count(Period(now - WINDOWS[-1], now)) < MIN_INSTALLS:
        return None
    for window in WINDOWS:
        # A slow spike may only have paused for the night. Then yesterday must be able to show it.
        rest = window if window <= HOUR else window + DAY
        if calm_since and now - rest < calm_since:
            break
        if rise := _rise_in(timeline, Period(now - window, now)):
            return rise
    return None


def has_calmed(timeline: Timeline, rise: Rise, began_at: datetime, now: datetime) -> bool:
    """Tell whether the issue is back near the rate that was expected before the rise."""
    if now - began_at >= LONGEST_SPIKE:
        return True
    shortest = max(CALM_PERIOD, rise.window * (CALM_CRASHES / rise.crashes))
    if now - began_at < shortest:
        return False
    # The longer a spike has lasted, the likelier it is that one hour is quiet by chance.
    period = Period(now - max(shortest, (now - began_at) / 3), now)
    usual = rise.expected * (period.length / rise.window)
    if _on_earlier_days(timeline, period):  # Otherwise every night would look like calm.
        usual = min(usual, _like_earlier_days(timeline, period))
    return timeline.count(period) <= 2 * usual + 2


def like_before(timeline: Timeline, period: Period, cap: int | None = None) -> float:
    """Return the most crashes that the issue's own history accounts for in the period."""
    return max(
        _like_lead_up(timeline, period, cap),
        _like_earlier_days(timeline, period, cap),
        _like_daily_rush(timeline, period, cap),
    )


def _rise_in(timeline: Timeline, period: Period) -> Rise | None:
    """Try each innocent explanation, the cheapest first."""
    crashes = timeline.count(period)
    if crashes < MIN_INSTALLS or crashes < _fewest_crashes(timeline, period):
        return None
    if not _stands_out(crashes, _roughly_usual(timeline, period)):
        return None
    growth = max(1, timeline.traffic_growth(period))
    # In a surge every issue comes this far, and counting is far cheaper than reading crashes.
    if growth > FACTOR and not _stands_out(crashes, growth * like_before(timeline, period)):
        return None
    return _rise_without_loops(timeline, period, crashes, growth)


def _rise_without_loops(
    timeline: Timeline, period: Period, crashes: int, growth: float
) -> Rise | None:
    """Count no installation more often than the median one, neither now nor earlier."""
    sample = timeline.sample(period)
    per_install = _per_install([crash for crash in sample if crash.is_live])
    if len(per_install) < MIN_INSTALLS:
        return None
    cap = median_low(per_install)
    counted = crashes * sum(min(each, cap) for each in per_install) // len(sample)
    if counted < _fewest_crashes(timeline, period):
        return None
    if not _stands_out(counted, growth * _like_lead_up(timeline, period, cap)):
        return None
    expected = growth * like_before(timeline, period, cap)
    return Rise(period.length, crashes, expected) if _stands_out(counted, expected) else None


def _fewest_crashes(timeline: Timeline, period: Period) -> float:
    history_start = period.start - min(HISTORY_WINDOWS * period.length, LONGEST_HISTORY)
    if timeline.first_seen <= history_start:
        return MIN_INSTALLS
    # In a project that has only begun to report, every steady issue starts from nothing.
    if period.length == WINDOWS[0] or timeline.project_first_seen() <= history_start:
        return MIN_CRASHES_WHILE_YOUNG
    return math.inf


def _roughly_usual(timeline: Timeline, period: Period) -> float:
    """Go by the quieter of the last two days, since one of them may have had a crash loop."""
    days = _on_earlier_days(timeline, period)[:2]
    if not days:
        return _like_lead_up(timeline, period)
    return min(timeline.count(day) * (period.length / day.length) for day in days)


def _like_lead_up(timeline: Timeline, period: Period, cap: int | None = None) -> float:
    """Return how many crashes the period would have at the rate just before it."""
    lead_up = period.lead_up()
    count = _capped_count(timeline, lead_up, cap)
    if not _on_earlier_days(timeline, period):
        count = _generously(count)
    observed = lead_up.end - max(lead_up.start, timeline.first_seen)
    return count * (period.length / max(observed, period.length))


def _like_earlier_days(timeline: Timeline, period: Period, cap: int | None = None) -> float:
    """Return how many it would have at this time of day: yesterday, or on average if more."""
    days = _on_earlier_days(timeline, period)
    if not days:
        return 0
    counts = [_capped_count(timeline, day, cap) for day in days]
    average = _generously(sum(counts)) / len(counts)
    return max(counts[0], average) * (period.length / days[0].length)


def _like_daily_rush(timeline: Timeline, period: Period, cap: int | None) -> float:
    """Allow for a short rush at this very time on both of the last two days, as after a push."""
    days = _on_earlier_days(timeline, period, RUSH_MARGIN)[:2]
    if len(days) < 2:
        return 0
    return min(_capped_count(timeline, day, cap) * (period.length / day.length) for day in days)


def _on_earlier_days(
    timeline: Timeline, period: Period, margin: timedelta = MARGIN
) -> list[Period]:
    periods = []
    for days in range(1, EARLIER_DAYS + 1):
        start, end = period.start - days * DAY - margin, period.end - days * DAY + margin
        if start < timeline.first_seen:
            break
        periods.append(Period(start, end))
    return periods


def _generously(count: float) -> float:
    """Add two standard errors, since a small count may be small by chance."""
    return count + 2 * math.sqrt(count + 1)


def _capped_count(timeline: Timeline, period: Period, cap: int | None) -> float:
    """Count the period's crashes, with at most `cap` of each installation."""
    count = timeline.count(period)
    if not cap or count <= cap:
        return count
    sample = timeline.sample(period)
    return count * sum(min(each, cap) for each in _per_install(sample)) / max(len(sample), 1)


def _per_install(crashes: list[SampledCrash]) -> list[int]:
    """Count each installation's crashes. A crash that names none has one to itself."""
    counts = Counter(crash.install for crash in crashes)
    unnamed = counts.pop(None, 0)
    return [*counts.values(), *[1] * unnamed]


def _stands_out(crashes: int, expected: float) -> bool:
    allowed = FACTOR * expected
    if not allowed:
        return True
    return crashes > allowed and _poisson_tail(crashes, allowed) < CHANCE


def _poisson_tail(count: int, mean: float) -> float:
    """Return a close upper bound on the chance of `count` or more, which must exceed the mean."""
    chance_of_count = math.exp(count * math.log(mean) - mean - math.lgamma(count + 1))
    return chance_of_count / (1 - mean / (count + 1))
