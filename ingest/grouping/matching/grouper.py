"""Both stages of grouping in memory, for crashes that are not stored."""

from typing import NamedTuple

from ingest.grouping.matching.choice import Candidate, Choice, best_match, compare_each
from ingest.grouping.matching.outline import Outline
from ingest.grouping.matching.term_index import TermIndex
from ingest.grouping.matching.terms import terms_of
from symbols.lookup.match import Catalog


class Placement(NamedTuple):
    #: Counts from 1, in order of arrival.
    issue: int
    #: What joined its signature to that issue; None for the issue's first signature.
    match: Choice | None


class Grouper:
    """Sorts crashes into issues as an empty project would, given them in the same order."""

    def __init__(self, catalog: Catalog | None = None) -> None:
        self._catalog = catalog
        self._placements: dict[str, Placement] = {}
        self._signatures: list[Candidate] = []
        self._index = TermIndex()
        #: The signature that each issue began with.
        self._founders: list[int] = []

    def add(self, key: str, outline: Outline) -> Placement:
        """Place a crash, given its signature's key."""
        if key not in self._placements:
            self._placements[key] = self._add_signature(outline)
        return self._placements[key]

    def candidates(self, outline: Outline) -> list[Candidate]:
        """Return the closest signatures and those that their issues began with, oldest first."""
        numbers = set(self._index.best(terms_of(outline)))
        numbers |= {self._founders[self._signatures[number].issue - 1] for number in numbers}
        return [self._signatures[number] for number in sorted(numbers)]

    def _add_signature(self, outline: Outline) -> Placement:
        match = best_match(outline, compare_each(outline, self.candidates(outline), self._catalog))
        signature = len(self._signatures)
        if not match:
            self._founders.append(signature)
        issue = match.candidate.issue if match else len(self._founders)
        self._signatures.append(Candidate(outline, issue, bool(match), signature))
        self._index.add(signature, terms_of(outline))
        return Placement(issue, match)
