"""Align two stacks in order, pairing the calls that may be one function."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ingest.grouping.matching.outline import OutlineCall

#: Each specific call weighs this much of the one above it.
DECAY = 0.8
UNNAMED_WEIGHT = 0.75
GENERAL_WEIGHT = 0.2
#: A pair counts this much for each place that one call lies deeper than the other.
DISPLACEMENT = 0.9

SAME = 1.0
BOTH_UNNAMED = 0.7
ONE_UNNAMED = 0.5
NEARBY_BYTES = 256

#: Tells from other evidence that a new call and an old one are the same function.
SameFunction = Callable[[OutlineCall, OutlineCall], bool]


class Pair(NamedTuple):
    #: Indexes into the outlines' calls.
    new: int
    old: int
    fit: float


class Alignment(NamedTuple):
    #: The share of both stacks' weight that aligns.
    score: float
    pairs: tuple[Pair, ...]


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


def align(
    new: Sequence[OutlineCall], old: Sequence[OutlineCall], same: SameFunction | None = None
) -> Alignment:
    new_weights, old_weights = weights_of(new), weights_of(old)
    above = [Alignment(0.0, ())] * (len(old) + 1)
    for i, ours in enumerate(new):
        row = [above[0]]
        for j, theirs in enumerate(old):
            best = max(above[j + 1], row[j])
            fit = SAME if same and same(ours, theirs) else _fit(ours, theirs)
            gain = fit * (new_weights[i] + old_weights[j]) * DISPLACEMENT ** abs(i - j)
            if fit and above[j].score + gain > best.score:
                best = Alignment(above[j].score + gain, (*above[j].pairs, Pair(i, j, fit)))
            row.append(best)
        above = row
    total = max(2.0, sum(new_weights) + sum(old_weights))
    return Alignment(above[-1].score / total, above[-1].pairs)


def _fit(new: OutlineCall, old: OutlineCall) -> float:
    if new.name and old.name:
        return SAME if new.name == old.name else 0.0
    if new.name or old.name:
        is_compatible = not (new.library and old.library) or new.library == old.library
        return ONE_UNNAMED if is_compatible else 0.0
    if new.library != old.library:
        return 0.0
    if new.build and new.build == old.build:
        return SAME if _is_nearby(new, old) else 0.0
    if (new.offset, new.address) == (old.offset, old.address) != (None, None):
        return SAME
    return BOTH_UNNAMED


def _is_nearby(new: OutlineCall, old: OutlineCall) -> bool:
    if new.function_start is not None and old.function_start is not None:
        return new.function_start == old.function_start
    if new.offset is None or old.offset is None:
        return False
    return abs(new.offset - old.offset) <= NEARBY_BYTES
