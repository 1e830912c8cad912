"""What an issue has more of than the project's other crashes. docs/dashboard.md has the method.

These are shares of crashes. Crashboard does not know how many people use each device.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import exp, lgamma

from ingest.facts import OS_NAMES

MIN_CRASHES = 5
MIN_OTHERS = 20
#: A claim needs this much more of a share, and this many times the odds.
MIN_GAP = 0.10
MIN_ODDS = 2
#: The chance of any claim about an issue that is like the rest.
FALSE_ALARMS = 0.01
MAX_EXCESSES = 6

#: A key and a value of `Facts.facets()`.
Facet = tuple[str, str]


@dataclass(frozen=True)
class Sample:
    crashes: int
    counts: Mapping[Facet, int]


@dataclass(frozen=True)
class Excess:
    key: str
    value: str
    count: int
    total: int
    other_count: int
    other_total: int

    @property
    def share(self) -> float:
        return self.count / self.total

    @property
    def other_share(self) -> float:
        return self.other_count / self.other_total

    @property
    def os_name(self) -> str:
        """The OS whose crashes an OS version is compared within."""
        return _pool((self.key, self.value))[1]

    def holds(self, threshold: float) -> bool:
        """Tell whether there is enough to go on, the gap is wide, and chance is below this."""
        if self.count < MIN_CRASHES or self.other_total < MIN_OTHERS:
            return False
        odds = self.count * (self.other_total - self.other_count)
        other_odds = self.other_count * (self.total - self.count)
        is_wide = self.share - self.other_share >= MIN_GAP and odds >= MIN_ODDS * other_odds
        return is_wide and self.chance < threshold

    @property
    def chance(self) -> float:
        """Fisher's exact test, one-sided: how often a random draw would hold as many or more."""
        everything, marked = self.total + self.other_total, self.count + self.other_count
        draws = _log_choose(everything, self.total)
        chance = 0.0
        for hits in range(self.count, min(self.total, marked) + 1):
            ways = _log_choose(marked, hits) + _log_choose(everything - marked, self.total - hits)
            term = exp(ways - draws)
            chance += term
            if term <= chance * 1e-9:
                break
        return chance


def find(issue: Sample, project: Sample, tests: int | None = None) -> list[Excess]:
    """Return the claims that hold, widest gap first. `project` includes the issue's crashes.

    `tests` is how many facets the project has, if `project` does not list them all.
    """
    threshold = FALSE_ALARMS / max(tests or len(project.counts), 1)
    claims = [claim for claim in _candidates(issue, project) if claim.holds(threshold)]
    dilution = min((c.other_share / c.share for c in claims if c.key == "os"), default=1)
    claims = [claim for claim in claims if _beyond_os(claim, dilution).holds(threshold)]
    claims.sort(key=lambda claim: (claim.other_share - claim.share, claim.key, claim.value))
    return claims[:MAX_EXCESSES]


def is_comparable(issue: Sample, project: Sample) -> bool:
    return issue.crashes >= MIN_CRASHES and project.crashes - issue.crashes >= MIN_OTHERS


def _candidates(issue: Sample, project: Sample) -> Iterator[Excess]:
    ours, everyone = _pool_sizes(issue), _pool_sizes(project)
    for facet, count in issue.counts.items():
        pool = _pool(facet)
        others = everyone[pool] - ours[pool]
        other_count = project.counts.get(facet, 0) - count
        # The two samples are read one after the other, and crashes may come or go between.
        is_consistent = count <= ours[pool] and 0 <= other_count <= others
        if is_consistent and facet != ("emulator", "no"):
            yield Excess(*facet, count, ours[pool], other_count, others)


def _beyond_os(claim: Excess, dilution: float) -> Excess:
    """Recount as if the others' crashes with this facet were all on the OS that stands out.

    Otherwise every Android phone would stand out in an Android issue, only because many of the
    project's other crashes are on iOS.
    """
    if claim.key in {"os", "os_version"}:
        return claim
    return replace(claim, other_total=max(round(claim.other_total * dilution), claim.other_count))


def _pool(facet: Facet) -> tuple[str, str]:
    """Name the crashes that a facet is a share of: those that state such a thing at all.

    A version is a share of the crashes on its OS.
    """
    key, value = facet
    return key, OS_NAMES.get(value.partition(" ")[0].lower(), "") if key == "os_version" else ""


def _pool_sizes(sample: Sample) -> Counter[tuple[str, str]]:
    sizes: Counter[tuple[str, str]] = Counter()
    for facet, count in sample.counts.items():
        sizes[_pool(facet)] += count
    # A crash has any number of tags, and having none is an answer too.
    sizes["tag", ""] = sample.crashes
    return sizes


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
