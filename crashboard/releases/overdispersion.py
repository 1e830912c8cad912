"""Allowing for crash loops among crashes that name no installation.

A loop cannot be picked out then, but it makes counts scatter more than chance does: they are
overdispersed. Crashes are then taken to come in bunches, and a bunch counts as one.
"""

from collections import defaultdict
from collections.abc import Collection
from math import sqrt

from crashboard.releases.counts import Counts, Day, Fit, daily_fits, usual_crashes
from crashboard.releases.ratios import MAX_RATIO, Likelihood
from crashboard.releases.strata import Strata

#: The most crashes that one installation is assumed to add in a day.
MAX_LOOP = 100
#: Scatter counts if its chi-square is so many standard deviations above what chance gives.
DEVIATIONS = 4


def bunch_size(strata: Strata, unidentified_share: float) -> float:
    largest = MAX_LOOP * unidentified_share
    if largest <= 1:
        return 1
    return min(max(_between_days(strata), _within_days(strata.baseline)), largest)


def _between_days(strata: Strata) -> float:
    """A worse release is worse every day, and a loop passes. So look for a day that stands out."""
    ratio = Likelihood(strata).estimate()
    ours, theirs = _fits(strata, MAX_RATIO if ratio is None else ratio)
    misfit = sum(_chi_square(fit) for fit in (*ours.values(), *theirs.values()))
    if not _is_beyond_chance(misfit, freedom=len(ours) - 1):
        return 1
    shared_days = [fit for day, fit in theirs.items() if day]
    return max(misfit / (len(ours) - 1), _excess(_at_baseline_rates(strata)), _excess(shared_days))


def _within_days(counts: Counts) -> float:
    """An outage raises all of a day's systems, and a loop only one. This shows an app's habit."""
    usual = usual_crashes(counts)
    days = daily_fits(counts, usual)
    misfit = 0.0
    for place, crashes in usual.items():
        day = days[place.day]
        misfit += _chi_square(Fit(counts[place].crashes, crashes * day.seen / day.expected))
    freedom = len(usual) - len(days) - len({place.system for place in usual}) + 1
    return misfit / freedom if _is_beyond_chance(misfit, freedom) else 1


def _fits(strata: Strata, ratio: float) -> tuple[dict[Day, Fit], dict[Day, Fit]]:
    """Return the days of the release and of its baseline, if one ratio held throughout."""
    ours: dict[Day, Fit] = defaultdict(Fit)
    theirs: dict[Day, Fit] = defaultdict(Fit)
    for place, stratum in strata.by_place.items():
        expected = stratum.baseline_sessions * stratum.baseline_rate(ratio)
        theirs[place.day].add(stratum.baseline_crashes, expected)
    for place, count in strata.release.items():
        if its := strata.of(place):
            ours[place.day].add(count.crashes, count.sessions * its.baseline_rate(ratio) * ratio)
    return ours, theirs


def _at_baseline_rates(strata: Strata) -> Collection[Fit]:
    expected = {}
    for place, count in strata.release.items():
        if its := strata.of(place):
            expected[place] = count.sessions * its.baseline_crashes / its.baseline_sessions
    return daily_fits(strata.release, expected).values()


def _excess(days: Collection[Fit]) -> float:
    """Return the most crashes that a day has beyond what the other days predict."""
    seen, expected = sum(day.seen for day in days), sum(day.expected for day in days)
    excess = 0.0
    for day in days:
        others = expected - day.expected
        level = (seen - day.seen) / others if others > 0 else 1
        excess = max(excess, day.seen - day.expected * level)
    return excess


def _chi_square(fit: Fit) -> float:
    return (fit.seen - fit.expected) ** 2 / fit.expected if fit.expected else 0


def _is_beyond_chance(chi_square: float, freedom: int) -> bool:
    return freedom > 0 and chi_square > freedom + DEVIATIONS * sqrt(2 * freedom)
