"""Choose the issue that a new signature joins, if any."""

from collections.abc import Iterable
from typing import NamedTuple

from ingest.grouping.matching.comparison import compare
from ingest.grouping.matching.likeness import Likeness
from ingest.grouping.matching.outline import Outline
from symbols.lookup.match import Catalog


class Candidate(NamedTuple):
    """A known signature."""

    outline: Outline
    #: The id of the issue that shows it. All signatures of a family have the same.
    issue: int
    #: A match put it there, and no person has confirmed that.
    is_joined: bool = False
    #: The caller's own id for it.
    signature: int = 0


class Choice(NamedTuple):
    candidate: Candidate
    likeness: Likeness


def ranked(
    new: Outline, candidates: Iterable[Candidate], catalog: Catalog | None = None
) -> list[Choice]:
    """Return the closest signature of each issue that is worth suggesting, best first."""
    closest: dict[int, Choice] = {}
    for choice in _compared(new, candidates, catalog):
        if choice.likeness.is_worth_suggesting:
            closest.setdefault(choice.candidate.issue, choice)
    return list(closest.values())


def best_match(
    new: Outline, candidates: Iterable[Candidate], catalog: Catalog | None = None
) -> Choice | None:
    """Return the signature to join. One that was itself joined attracts no others."""
    for choice in _compared(new, candidates, catalog):
        if choice.likeness.may_join and not choice.candidate.is_joined:
            return choice
    return None


def _compared(
    new: Outline, candidates: Iterable[Candidate], catalog: Catalog | None
) -> list[Choice]:
    choices = [
        Choice(candidate, compare(new, candidate.outline, catalog)) for candidate in candidates
    ]
    return sorted(choices, key=lambda choice: choice.likeness.rank, reverse=True)
