"""Choose the signatures that are worth comparing with a stack, by the terms that they share.

The database's index loads its rows into a `TermIndex`, so it chooses as `Grouper` does.
"""

import heapq
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from ingest.grouping.matching.terms import MAX_CANDIDATES, MAX_POSTINGS

#: Old signatures get nothing for a common term, so at full weight the newest would crowd them out.
COMMON_TERM_SHARE = 0.1


class TermIndex:
    """An inverted index from terms to signatures, which it knows by numbers that rise with time.

    A term leads only to its newest signatures. So a look-up costs the same however common its
    terms are, and an old signature is still found by its rarer ones.
    """

    def __init__(self) -> None:
        #: For each term, its signatures and its `stored_weight` in each, oldest first.
        self._postings: dict[str, list[tuple[int, int]]] = defaultdict(list)

    def add(self, signature: int, terms: Mapping[str, float]) -> None:
        """Add a signature that is newer than all others."""
        for term, weight in terms.items():
            self._postings[term].append((signature, stored_weight(weight)))

    def load(self, term: str, postings: Iterable[tuple[int, int]]) -> None:
        self._postings[term] = sorted(postings)

    def best(self, terms: Mapping[str, float], without: Container[int] = ()) -> list[int]:
        """Return the signatures that share most weight. Of equals, the oldest is first."""
        shared: dict[int, float] = defaultdict(float)
        for term, weight in terms.items():
            newest = self._postings.get(term, [])[-MAX_POSTINGS:]
            share = COMMON_TERM_SHARE if len(newest) == MAX_POSTINGS else 1
            for signature, their_weight in newest:
                shared[signature] += share * weight * their_weight
        ranked = [(-weight, number) for number, weight in shared.items() if number not in without]
        return [number for _, number in heapq.nsmallest(MAX_CANDIDATES, ranked)]


def stored_weight(weight: float) -> int:
    """Return a weight in thousandths, which take two bytes."""
    return round(weight * 1000)
