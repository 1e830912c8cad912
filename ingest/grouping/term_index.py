"""Choosing the signatures that are worth comparing with a stack, by the terms that they share.

The database's index loads its rows into a `TermIndex`, so both choose the same candidates.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

MAX_CANDIDATES = 30
#: A term leads to this many signatures, the newest. So a look-up costs the same however common
#: its terms are, and an old signature is still found by its rarer ones.
MAX_PER_TERM = 32


class TermIndex:
    """An inverted index from terms to signatures, which it knows by numbers that rise with time."""

    def __init__(self) -> None:
        self._numbers: dict[str, list[int]] = defaultdict(list)

    def add(self, number: int, terms: Iterable[str]) -> None:
        """Add a signature that is newer than all others."""
        for term in terms:
            self._numbers[term].append(number)

    def load(self, term: str, numbers: Iterable[int]) -> None:
        self._numbers[term] = sorted(numbers)

    def best(self, terms: Mapping[str, float], without: Collection[int] = ()) -> list[int]:
        """Return the signatures that share the most weight. Of equals, the oldest is first."""
        shared: dict[int, float] = defaultdict(float)
        for term, weight in terms.items():
            for number in self._numbers.get(term, [])[-MAX_PER_TERM:]:
                shared[number] += weight
        ranked = [(-weight, number) for number, weight in shared.items() if number not in without]
        return [number for _, number in heapq.nsmallest(MAX_CANDIDATES, ranked)]
