"""Align two stacks in order, pairing the calls that may be one function."""

from collections.abc import Sequence
from typing import NamedTuple

from ingest.grouping.matching.fits import StackPair
from ingest.grouping.matching.outline import OutlineCall

#: Each specific call weighs this much of the one above it.
DECAY = 0.8
UNNAMED_WEIGHT = 0.5
GENERAL_WEIGHT = 0.5
#: A pair counts this much for each place that one call lies deeper than the other.
DISPLACEMENT = 0.9
MAX_DISPLACEMENT = 6
#: Two stacks weigh at least this, so that a call or two in common do not make them identical.
MIN_WEIGHT = 2.0


class Pair(NamedTuple):
    #: Indexes into the outlines' calls.
    new: int
    old: int
    fit: float


class Alignment(NamedTuple):
    #: The share of both stacks' weight that aligns.
    score: float
    pairs: list[Pair]


def weights_of(calls: Sequence[OutlineCall]) -> list[float]:
    weights = []
    weight = 1.0
    for call in calls:
        if call.is_general:
            weights.append(weight * GENERAL_WEIGHT)
        else:
            weights.append(weight if call.name else weight * UNNAMED_WEIGHT)
            weight *= DECAY
    return weights


def align(stacks: StackPair) -> Alignment:
    """Find the heaviest pairing that keeps both orders, as for a longest common subsequence."""
    new_weights, old_weights = weights_of(stacks.new.calls), weights_of(stacks.old.calls)
    # best[i][j] is the weight that aligns in the first i new calls and the first j old ones.
    best = [[0.0] * (len(old_weights) + 1)]
    for i, ours in enumerate(new_weights):
        above, row = best[i], [0.0]
        for j, theirs in enumerate(old_weights):
            weight = max(above[j + 1], row[j])
            if abs(i - j) <= MAX_DISPLACEMENT and (fit := stacks.fit(i, j)):
                weight = max(weight, above[j] + fit * (ours + theirs) * DISPLACEMENT ** abs(i - j))
            row.append(weight)
        best.append(row)
    total = max(MIN_WEIGHT, sum(new_weights) + sum(old_weights))
    return Alignment(best[-1][-1] / total, _pairs(best, stacks))


def _pairs(best: list[list[float]], stacks: StackPair) -> list[Pair]:
    pairs = []
    i, j = len(best) - 1, len(best[0]) - 1
    while best[i][j]:
        if best[i][j] == best[i - 1][j]:
            i -= 1
        elif best[i][j] == best[i][j - 1]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append(Pair(i, j, stacks.fit(i, j)))
    return pairs[::-1]
