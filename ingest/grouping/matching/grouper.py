"""Both stages of grouping in memory, for crashes that are not stored."""

from collections import defaultdict
from typing import NamedTuple

from ingest.grouping.matching.choice import Candidate, Choice, best_match
from ingest.grouping.matching.outline import Outline
from ingest.grouping.matching.terms import MAX_CANDIDATES, MAX_POSTINGS, terms_of


class Placement(NamedTuple):
    #: Counts from 1, in order of arrival.
    issue: int
    #: What joined its signature to that issue; None for the issue's first signature.
    match: Choice | None


class Grouper:
    """Sorts crashes into issues as an empty project would, given them in the same order."""

    def __init__(self) -> None:
        self._placements: dict[str, Placement] = {}
        self._signatures: list[Candidate] = []
        #: For each term, the signatures that have it and its weight there, oldest first.
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        self._issues = 0

    def add(self, key: str, outline: Outline) -> Placement:
        """Place a crash, given its signature's key."""
        if key not in self._placements:
            self._placements[key] = self._add_signature(outline)
        return self._placements[key]

    def candidates(self, outline: Outline) -> list[Candidate]:
        shared: dict[int, float] = defaultdict(float)
        for term, weight in terms_of(outline).items():
            for signature, their_weight in self._postings.get(term, [])[-MAX_POSTINGS:]:
                shared[signature] += weight * their_weight
        best = sorted(shared, key=lambda signature: (-shared[signature], signature))
        return [self._signatures[signature] for signature in best[:MAX_CANDIDATES]]

    def _add_signature(self, outline: Outline) -> Placement:
        match = best_match(outline, self.candidates(outline))
        if not match:
            self._issues += 1
        issue = match.candidate.issue if match else self._issues
        signature = len(self._signatures)
        self._signatures.append(Candidate(outline, issue, bool(match), signature))
        for term, weight in terms_of(outline).items():
            self._postings[term].append((signature, weight))
        return Placement(issue, match)
