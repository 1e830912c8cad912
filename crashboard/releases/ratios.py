"""The ratio of two crash rates, with an interval that holds however often one looks at it.

Take one *stratum*: sessions that are alike but for their release, such as those of one day on one
OS. If the release has a tenth of them and crashes at the same rate as its baseline, it should have
a tenth of the crashes too. At twice the rate it should have 2/11. So each crash is the toss of a
coin whose bias depends on the ratio alone, and the rate of the stratum itself drops out.

To test a ratio, we ask how much likelier the tosses are under some higher ratios, on average. If
the tested ratio is true, that quotient is a fair bet, and the chance that it *ever* reaches 20 is
at most 1/20 (Ville's inequality). The interval holds the ratios that neither higher nor lower ones
beat by that much. This is known as a mixture likelihood ratio test, and a confidence sequence.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import exp, log
from typing import NamedTuple

#: The chance that the interval ever lies above the true ratio, and likewise below it.
ERROR_RATE = 0.05
CONFIDENCE = 1 - 2 * ERROR_RATE
#: By what factor the truth may differ from a tested ratio -> the weight of that guess. Any weights
#: keep the error rate. These find a doubling soonest, and any other change in the end.
ALTERNATIVES = {1.05: 0.02, 1.2: 0.05, 1.4: 0.1, 1.8: 0.75, 4: 0.05, 16: 0.03}
#: A ratio beyond this, or below its inverse, counts as unbounded.
MAX_RATIO = 1e6


class Stratum(NamedTuple):
    """Some sessions of a release and some of its baseline that are alike, and their crashes."""

    sessions: float
    crashes: float
    baseline_sessions: float
    baseline_crashes: float

    def baseline_rate(self, ratio: float) -> float:
        """Return the baseline's crashes in a session, going by both releases and this ratio."""
        crashes = self.crashes + self.baseline_crashes
        return crashes / (self.sessions * ratio + self.baseline_sessions)


@dataclass(frozen=True, slots=True)
class Ratio:
    """The release's crash rate over its baseline's. None is unbounded."""

    estimate: float | None
    low: float
    high: float | None


class Likelihood:
    """How well each ratio explains which release the crashes fell to.

    Crashes that come in bunches say less than their number suggests. `dispersion` is the size of a
    bunch.
    """

    def __init__(self, strata: Iterable[Stratum], dispersion: float = 1) -> None:
        #: The release's, in bunches.
        self.crashes = 0.0
        #: The odds of a crash being the release's, at equal rates -> the crashes with those odds.
        self._tosses: dict[float, float] = defaultdict(float)
        # Odds within 1% of each other are taken as equal, so thousands of strata become few.
        first_odds: dict[float, float] = {}
        for stratum in strata:
            if crashes := stratum.crashes + stratum.baseline_crashes:
                odds = stratum.sessions / stratum.baseline_sessions
                odds = first_odds.setdefault(round(log(odds), 2), odds)
                self._tosses[odds] += crashes / dispersion
                self.crashes += stratum.crashes / dispersion

    def low(self) -> float:
        lowest = _first_ratio(lambda ratio: not self.is_above(ratio))
        return MAX_RATIO if lowest is None else lowest

    def high(self) -> float | None:
        return _first_ratio(self.is_below)

    def estimate(self) -> float | None:
        """Return the ratio at which the release would have just the crashes that it has."""
        return _first_ratio(lambda ratio: not self.exceeds(ratio))

    def exceeds(self, ratio: float) -> bool:
        """Tell whether the estimate is above this ratio."""
        return self.crashes > self._expected(ratio)

    def is_above(self, ratio: float, error_rate: float = ERROR_RATE) -> bool:
        higher = {ratio * factor: weight for factor, weight in ALTERNATIVES.items()}
        return self._is_beaten(ratio, higher, error_rate)

    def is_below(self, ratio: float, error_rate: float = ERROR_RATE) -> bool:
        lower = {ratio / factor: weight for factor, weight in ALTERNATIVES.items()}
        return self._is_beaten(ratio, lower, error_rate)

    def _is_beaten(self, ratio: float, others: dict[float, float], error_rate: float) -> bool:
        own = self._log_likelihood(ratio)
        quotient = 0.0
        for other, weight in others.items():
            quotient += weight * exp(min(self._log_likelihood(other) - own, 100))  # No overflow.
        return quotient >= 1 / error_rate

    def _log_likelihood(self, ratio: float) -> float:
        total = sum(crashes * log(1 + odds * ratio) for odds, crashes in self._tosses.items())
        return self.crashes * log(ratio) - total

    def _expected(self, ratio: float) -> float:
        tosses = self._tosses.items()
        return sum(crashes * odds * ratio / (1 + odds * ratio) for odds, crashes in tosses)


def write_ratio(ratio: float) -> str:
    """Write "1.85", but "24"."""
    return f"{ratio:.2f}" if ratio < 10 else f"{ratio:,.0f}"


def _first_ratio(holds: Callable[[float], bool]) -> float | None:
    """Find by bisection the ratio from which on something holds, to three digits."""
    below, above = 1 / MAX_RATIO, MAX_RATIO
    if holds(below):
        return 0
    if not holds(above):
        return None
    while above / below > 1.0005:
        middle = (below * above) ** 0.5
        if holds(middle):
            above = middle
        else:
            below = middle
    return float(f"{above:.3g}")
