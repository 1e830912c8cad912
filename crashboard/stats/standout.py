"""The facets that are overrepresented in an issue. docs/dashboard.md has the method.

These are shares of crashes, or of the installations that crashed: see `by_installation`. Crashboard
does not know how many people use each device.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from math import exp, lgamma

from ingest.facts import OS_NAMES

MIN_CRASHES = 5
MIN_OTHERS = 20
#: An excess needs this much more of a share, and this many times the odds.
MIN_GAP = 0.10
MIN_ODDS = 2
#: The chance of a false alarm for one issue. `find` applies the Bonferroni correction to it.
SIGNIFICANCE_LEVEL = 0.01
MAX_EXCESSES = 6

#: A key and a value of `Facts.facets()`.
Facet = tuple[str, str]
#: A key, and the OS if the key is `os_version`. See `_pool`.
Pool = tuple[str, str]


@dataclass(frozen=True)
class Sample:
    #: How many crashes or installations it holds.
    size: int
    counts: Mapping[Facet, int]
    #: By how much a pool's counts exceed its size: an installation may crash in two app versions.
    overlaps: Counter[Pool] = field(default_factory=Counter)

    @classmethod
    def of_installations(cls, installations: Collection[set[Facet]]) -> "Sample":
        overlaps: Counter[Pool] = Counter()
        for facets in installations:
            pools = [_pool(facet) for facet in facets]
            overlaps.update(pools)
            overlaps.subtract(set(pools))
        return cls(len(installations), Counter(chain.from_iterable(installations)), overlaps)

    def __add__(self, other: "Sample") -> "Sample":
        counts = Counter(self.counts) + Counter(other.counts)
        return Sample(self.size + other.size, counts, self.overlaps + other.overlaps)

    def __sub__(self, other: "Sample") -> "Sample":
        counts = Counter(self.counts) - Counter(other.counts)
        return Sample(max(self.size - other.size, 0), counts, self.overlaps - other.overlaps)


@dataclass(frozen=True)
class Excess:
    """A facet's share of the issue's crashes, beside its share of the others."""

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

    def is_significant(self, threshold: float) -> bool:
        """Tell whether the samples are large enough, the gap is wide, and p is below this."""
        if self.count < MIN_CRASHES or self.other_total < MIN_OTHERS:
            return False
        odds = self.count * (self.other_total - self.other_count)
        other_odds = self.other_count * (self.total - self.count)
        is_wide = self.share - self.other_share >= MIN_GAP and odds >= MIN_ODDS * other_odds
        return is_wide and self.p_value < threshold

    @property
    def p_value(self) -> float:
        """Fisher's exact test, one-sided: how often a random draw would hold as many or more."""
        everything, marked = self.total + self.other_total, self.count + self.other_count
        draws = _log_choose(everything, self.total)
        probability = 0.0
        for hits in range(self.count, min(self.total, marked) + 1):
            ways = _log_choose(marked, hits) + _log_choose(everything - marked, self.total - hits)
            term = exp(ways - draws)
            probability += term
            if term <= probability * 1e-9:
                break
        return probability


def find(issue: Sample, project: Sample, tests: int | None = None) -> list[Excess]:
    """Return the significant excesses, widest gap first. `project` includes the issue's crashes.

    `tests` is how many facets the project has, if `project` does not list them all.
    """
    threshold = SIGNIFICANCE_LEVEL / max(tests or len(project.counts), 1)
    significant = [each for each in _candidates(issue, project) if each.is_significant(threshold)]
    of_os = [each for each in significant if each.key == "os"]
    dilution = min((each.other_share / each.share for each in of_os), default=1)
    excesses = []
    for excess in significant:
        if _beyond_os(excess, dilution).is_significant(threshold):
            excesses.append(excess)
    excesses.sort(key=lambda excess: (excess.other_share - excess.share, excess.key, excess.value))
    return excesses[:MAX_EXCESSES]


def is_comparable(issue: Sample, project: Sample) -> bool:
    return issue.size >= MIN_CRASHES and project.size - issue.size >= MIN_OTHERS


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


def _beyond_os(excess: Excess, dilution: float) -> Excess:
    """Recount as if the others' crashes with this facet were all on the OS that stands out.

    Otherwise every Android phone would stand out in an Android issue, only because many of the
    project's other crashes are on iOS.
    """
    if excess.key in {"os", "os_version"}:
        return excess
    return replace(
        excess, other_total=max(round(excess.other_total * dilution), excess.other_count)
    )


def _pool(facet: Facet) -> Pool:
    """Name the crashes that a facet is a share of: those that state such a thing at all.

    A version is a share of the crashes on its OS.
    """
    key, value = facet
    return key, OS_NAMES.get(value.partition(" ")[0].lower(), "") if key == "os_version" else ""


def _pool_sizes(sample: Sample) -> Counter[Pool]:
    sizes: Counter[Pool] = Counter()
    for facet, count in sample.counts.items():
        sizes[_pool(facet)] += count
    sizes.subtract(sample.overlaps)
    # A crash has any number of tags, and having none is an answer too.
    sizes["tag", ""] = sample.size
    return sizes


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
