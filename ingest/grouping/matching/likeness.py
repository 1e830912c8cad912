"""The outcome of comparing two outlines."""

from dataclasses import dataclass
from enum import StrEnum


class Basis(StrEnum):
    """What shows that two crashes are one bug."""

    STACKS = "stacks"
    RENAMED = "renamed"
    TWINS = "twins"


@dataclass(frozen=True, slots=True)
class Likeness:
    #: From 0 to 1.
    score: float
    #: A sentence or two for the issue's page.
    reason: str
    basis: Basis = Basis.STACKS
    #: The positions of the frames that align, top first: the new crash's, then the old one's.
    pairs: tuple[tuple[int, int], ...] = ()
    may_join: bool = False
    #: Sure enough to join an ignored issue, where nobody will look.
    is_strong: bool = False
    is_worth_suggesting: bool = False
    #: A guard or the crash sites speak against a join, and not just the score.
    is_ruled_out: bool = False

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """Sorts the better case higher."""
        return self.may_join, self.is_worth_suggesting, self.score
