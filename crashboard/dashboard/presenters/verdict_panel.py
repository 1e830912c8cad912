"""A verdict's headline, and the picture of its interval."""

from dataclasses import dataclass
from math import log

from crashboard.releases.rates import Outcome
from crashboard.releases.ratios import CONFIDENCE, Ratio
from crashboard.releases.verdict import Verdict

#: The scale runs from one over this to this, and takes the first that holds the interval.
REACHES = (2, 5, 10)
_LOOKS = {
    Outcome.WORSE: ("danger", "alert", "Worse than {}"),
    Outcome.BETTER: ("success", "check", "Better than {}"),
    Outcome.SAME: ("info", "check", "About the same as {}"),
    Outcome.UNKNOWN: ("", "info", "No verdict against {}"),
}


@dataclass(frozen=True)
class IntervalPlot:
    """A ratio on a logarithmic scale, whose middle is "the same". Places are percentages."""

    ratio: Ratio

    confidence = f"{CONFIDENCE:.0%}"

    @property
    def reach(self) -> int:
        low, high = self.ratio.low, self.ratio.high
        fitting = (each for each in REACHES if high and 1 / each <= low and high <= each)
        return next(fitting, REACHES[-1])

    @property
    def smallest(self) -> str:
        return f"{1 / self.reach:g}"

    @property
    def start(self) -> str:
        return self._place(self.ratio.low)

    @property
    def end(self) -> str:
        return self._place(self.reach if self.ratio.high is None else self.ratio.high)

    @property
    def point(self) -> str:
        return "" if self.ratio.estimate is None else self._place(self.ratio.estimate)

    def _place(self, times: float) -> str:
        within = min(max(times, 1 / self.reach), self.reach)
        return f"{50 + 50 * log(within, self.reach):.1f}%"


@dataclass(frozen=True)
class VerdictPanel:
    verdict: Verdict
    #: A class of badges, and a symbol of partials/icons.html.
    tone: str
    symbol: str
    headline: str
    plot: IntervalPlot | None


def verdict_panel(verdict: Verdict, against: str | None) -> VerdictPanel:
    tone, symbol, words = _LOOKS[verdict.outcome]
    headline = words.format(against) if against else "No verdict"
    plot = IntervalPlot(verdict.ratio) if verdict.ratio else None
    return VerdictPanel(verdict, tone, symbol, headline, plot)
