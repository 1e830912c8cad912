"""Deciding which sessions of two releases are alike."""

from collections.abc import Iterator

from crashboard.releases.counts import Counts, Day, Place, pooled, unusual_days
from crashboard.releases.ratios import Stratum

#: Days are kept apart if, on them, the baseline is as good as this many times the release's size,
MIN_SAME_DAY_SIZE = 0.95
#: or if that leaves this much of the information that pooling them would give.
MIN_SAME_DAY_INFORMATION = 0.9


class Strata:
    """Pairs a release's counts with its baseline's.

    Comparing each day with itself cancels an outage, and crashes that have yet to arrive. But a
    baseline that people have left has few sessions on the release's days, or none. Then the days
    are pooled, except those on which the baseline itself was unusual.
    """

    def __init__(self, release: Counts, baseline: Counts) -> None:
        self.release, self.baseline = release, baseline
        self.by_place = _paired(release, baseline)
        all_days = _paired(pooled(release), pooled(baseline))
        self.is_by_day = _information(self.by_place) >= _enough_information(all_days)
        self._days_apart: set[Day] = {place.day for place in release}
        if not self.is_by_day:
            self._days_apart = apart = unusual_days(baseline)
            self.by_place = _paired(pooled(release, apart), pooled(baseline, apart))

    def __iter__(self) -> Iterator[Stratum]:
        return iter(self.by_place.values())

    def of(self, place: Place) -> Stratum | None:
        """Return the stratum of the release's sessions there, unless they have no like."""
        return self.by_place.get(place.pooled(self._days_apart))

    def total(self) -> Stratum:
        return Stratum(
            sum(each.sessions for each in self),
            sum(each.crashes for each in self),
            sum(each.baseline_sessions for each in self),
            sum(each.baseline_crashes for each in self),
        )


def _paired(release: Counts, baseline: Counts) -> dict[Place, Stratum]:
    strata = {}
    for place, ours in release.items():
        theirs = baseline.get(place)
        if theirs and theirs.sessions and ours.sessions:
            strata[place] = Stratum(ours.sessions, ours.crashes, theirs.sessions, theirs.crashes)
    return strata


def _enough_information(all_days: dict[Place, Stratum]) -> float:
    sessions = sum(each.sessions for each in all_days.values())
    beside_its_equal = _worth(sessions, sessions * MIN_SAME_DAY_SIZE) if sessions else 0
    return min(beside_its_equal, MIN_SAME_DAY_INFORMATION * _information(all_days))


def _information(strata: dict[Place, Stratum]) -> float:
    return sum(_worth(each.sessions, each.baseline_sessions) for each in strata.values())


def _worth(sessions: float, baseline_sessions: float) -> float:
    """The precision of a ratio grows with this, which the smaller side limits."""
    return 1 / (1 / sessions + 1 / baseline_sessions)
