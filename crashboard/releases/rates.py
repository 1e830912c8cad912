"""From the counts of two releases to `worse`, `same`, `better` or `unknown`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property

from crashboard.releases.counts import Count, Counts, Place
from crashboard.releases.overdispersion import bunch_size
from crashboard.releases.ratios import Likelihood, Ratio
from crashboard.releases.strata import Strata

#: `worse` needs so many crashes. `same` and `better` need so many to have been expected.
MIN_CRASHES = 10
#: With enough sessions any two rates differ. By less than this factor, they are the same.
MIN_CHANGE = 1.1
#: `same` needs an interval below the first of these, and an estimate below the second.
LARGE_RISE = 2
SUSPECT_RISE = 1.25
#: With no crash in so many sessions a release is `same`, even if its baseline had none either.
SPOTLESS_SESSIONS = 10_000
#: What sessions must have in common, besides their day and their source.
TRAITS = ("environment", "os_name", "os_version")


class Outcome(StrEnum):
    WORSE = "worse"
    SAME = "same"
    BETTER = "better"
    UNKNOWN = "unknown"


@dataclass(slots=True)
class Cell:
    """One release's sessions on one day, in one environment, on one OS."""

    day: date
    sessions: float
    crashes: float
    #: Those of the crashes that name their installation.
    identified: float = 0
    #: Those of them that were not their installation's first of the day.
    repeated: float = 0
    #: Above zero if `repeated` is an estimate.
    counting_variance: float = 0
    #: Further crashes that may belong to this release or to another.
    uncertain: float = 0
    is_posted: bool = False
    environment: str = ""
    os_name: str = ""
    os_version: str = ""


class Rates:
    """Compares the crash rate of a release with that of its baseline.

    Some counts are in doubt: see `_counts`. A release is only `worse` if it is so with the benefit
    of every doubt, and only `same` or `better` if it is so without.
    """

    def __init__(self, release: Sequence[Cell], baseline: Sequence[Cell], reports: int = 0) -> None:
        """`reports` is how many crash reports the release has, even if no session shows them."""
        self._reports = reports
        self.traits = [name for name in TRAITS if _is_stated_alike(name, release, baseline)]
        self.is_identified_alike = _is_identified_alike(release, baseline)
        ours, theirs = self._counts(release), self._counts(baseline)
        self.strata = Strata(ours, theirs)
        self.bunching = bunch_size(self.strata, 1 - identified_share([*release, *baseline]))
        self._dispersion = max(self.bunching, _counting_dispersion(release, baseline))
        self.compared = self.strata.total()
        self.left_out_sessions = sum(each.sessions for each in ours.values())
        self.left_out_sessions -= self.compared.sessions

        self._likely = self._at_best = self._at_worst = self._likelihood(self.strata)
        if not self.is_identified_alike or any(cell.uncertain for cell in (*release, *baseline)):
            self._at_best = self._likelihood(Strata(ours, self._counts(baseline, at_most=True)))
            self._at_worst = self._likelihood(Strata(self._counts(release, at_most=True), theirs))

    @cached_property
    def outcome(self) -> Outcome:
        if self.is_worse:
            return Outcome.WORSE
        if self.is_mostly_left_out:
            return Outcome.UNKNOWN
        if self.expected < MIN_CRASHES:
            return Outcome.SAME if self.is_spotless else Outcome.UNKNOWN
        if not self._at_worst.is_below(LARGE_RISE):
            return Outcome.UNKNOWN
        if self._at_worst.is_below(1) and not self._at_worst.exceeds(1 / MIN_CHANGE):
            return Outcome.BETTER
        # A rise that is proven but below `MIN_CHANGE` is `same` too.
        return Outcome.UNKNOWN if self._at_worst.exceeds(SUSPECT_RISE) else Outcome.SAME

    @cached_property
    def expected(self) -> float:
        """The crashes that the release would have at its baseline's rates."""
        ratio = self._likely.estimate()
        if ratio is None:
            return 0
        return sum(each.sessions * each.baseline_rate(ratio) for each in self.strata)

    @cached_property
    def ratio(self) -> Ratio | None:
        if not self.compared.crashes and not self.compared.baseline_crashes:
            return None
        return Ratio(self._likely.estimate(), self._at_best.low(), self._at_worst.high())

    @property
    def is_mostly_left_out(self) -> bool:
        return self.left_out_sessions > self.compared.sessions

    @property
    def is_spotless(self) -> bool:
        has_crashed = self._at_worst.crashes or self._reports
        return self.compared.sessions >= SPOTLESS_SESSIONS and not has_crashed

    @property
    def is_worse(self) -> bool:
        is_higher = self._at_best.exceeds(MIN_CHANGE) and self._at_best.is_above(1)
        return is_higher and self.compared.crashes >= MIN_CRASHES

    def _likelihood(self, strata: Strata) -> Likelihood:
        return Likelihood(strata, self._dispersion)

    def _counts(self, cells: Sequence[Cell], at_most: bool = False) -> Counts:
        """Count an installation's crashes once a day, so that a crash loop counts as one.

        In doubt are the crashes that may be another release's, and the repeats of one release if
        the other's cannot be told from first crashes.
        """
        counts: Counts = defaultdict(Count)
        for cell in cells:
            repeated = 0 if at_most and not self.is_identified_alike else cell.repeated
            system = (str(cell.is_posted), *[getattr(cell, name) for name in self.traits])
            count = counts[Place(cell.day, system)]
            count.sessions += cell.sessions - repeated
            count.crashes += cell.crashes - repeated + (cell.uncertain if at_most else 0)
        return counts


def identified_share(cells: Sequence[Cell]) -> float:
    crashes = sum(cell.crashes for cell in cells)
    return sum(cell.identified for cell in cells) / crashes if crashes else 1


def _counting_dispersion(release: Sequence[Cell], baseline: Sequence[Cell]) -> float:
    """Return by what factor estimated counts of installations raise the variance of the ratio."""
    by_chance = by_estimates = 0.0
    for cells in (release, baseline):
        counted = max(sum(cell.crashes - cell.repeated for cell in cells), 1)
        by_chance += 1 / counted
        by_estimates += sum(cell.counting_variance for cell in cells) / counted**2
    return 1 + by_estimates / by_chance


def _is_identified_alike(release: Sequence[Cell], baseline: Sequence[Cell]) -> bool:
    if not any(cell.repeated for cell in (*release, *baseline)):
        return True
    if not any(cell.crashes for cell in release) or not any(cell.crashes for cell in baseline):
        return True
    return abs(identified_share(release) - identified_share(baseline)) < 0.5


def _is_stated_alike(trait: str, release: Sequence[Cell], baseline: Sequence[Cell]) -> bool:
    """If only one of the releases states its OS, say, then no OS has sessions of both."""
    return abs(_stated_share(trait, release) - _stated_share(trait, baseline)) < 0.5


def _stated_share(trait: str, cells: Sequence[Cell]) -> float:
    sessions = sum(cell.sessions for cell in cells)
    return sum(cell.sessions for cell in cells if getattr(cell, trait)) / (sessions or 1)
