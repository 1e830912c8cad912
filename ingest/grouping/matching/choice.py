"""Choose the issue that a new signature joins, if any."""

from collections.abc import Iterable
from typing import NamedTuple

from ingest.grouping.matching.comparison import compare
from ingest.grouping.matching.guards import messages_differ, sites_differ
from ingest.grouping.matching.likeness import Likeness
from ingest.grouping.matching.outline import Outline
from symbols.lookup.match import Catalog

#: A signature that fits a joined one must also score this with one that no match put there.
MIN_ANCHOR_SCORE = 0.25
#: Issues whose scores are this close fit about equally.
MARGIN = 0.2


class Candidate(NamedTuple):
    """A known signature."""

    outline: Outline
    #: The id of the issue that shows it. All signatures of a family have the same.
    issue: int
    #: A match put it there, and no person has confirmed that.
    is_unconfirmed: bool = False
    #: The caller's own id for it.
    signature: int = 0


class Choice(NamedTuple):
    candidate: Candidate
    likeness: Likeness


def compare_each(
    new: Outline, candidates: Iterable[Candidate], catalog: Catalog | None = None
) -> list[Choice]:
    """Take candidates that come oldest first, and keep that order."""
    choices = []
    for candidate in candidates:
        likeness = compare(new, candidate.outline, catalog, only_to_join=True)
        choices.append(Choice(candidate, likeness))
    return choices


def ranked(compared: list[Choice]) -> list[Choice]:
    """Return the closest signature of each issue that may be the same bug, best first."""
    closest: dict[int, Choice] = {}
    for choice in _best_first(compared):
        if choice.likeness.is_worth_suggesting:
            closest.setdefault(choice.candidate.issue, choice)
    return list(closest.values())


def best_match(new: Outline, compared: list[Choice]) -> Choice | None:
    """Return the signature to join, given what `compare_each` returned."""
    choices = _best_first(compared)
    fitting = [each for each in choices if each.likeness.may_join and _suits(new, each, choices)]
    if not fitting or any(_are_rivals(fitting[0], other) for other in fitting):
        return None
    if fitting[0].likeness.is_strong:
        return fitting[0]
    # Always taking the closest would share one bug's crashes out between two issues that both fit.
    issues = [each.candidate.issue for each in compared]
    close = [each for each in fitting if _is_close(fitting[0], each)]
    return min(close, key=lambda each: issues.index(each.candidate.issue))


def _suits(new: Outline, choice: Choice, choices: list[Choice]) -> bool:
    """The rule against chains: the new signature must suit the issue, and not just one member."""
    family = [each for each in choices if each.candidate.issue == choice.candidate.issue]
    for member in family:
        if member.candidate.is_unconfirmed and _contradicts(new, member):
            return False
    anchors = [each.likeness for each in family if not each.candidate.is_unconfirmed]
    return any(
        anchor.may_join or (anchor.score >= MIN_ANCHOR_SCORE and not anchor.is_ruled_out)
        for anchor in anchors
    )


def _contradicts(new: Outline, member: Choice) -> bool:
    """A copy with no message, or with no top, must not bring together two bugs that both fit it."""
    old = member.candidate.outline
    if not member.likeness.is_ruled_out:
        return False
    return messages_differ(new, old) or bool(new.site_name and old.site_name)


def _are_rivals(best: Choice, other: Choice) -> bool:
    """Whether two issues that both fit are plainly two bugs, so that either would be a guess."""
    if best.candidate.issue == other.candidate.issue:
        return False
    ours, theirs = best.candidate.outline, other.candidate.outline
    if messages_differ(ours, theirs):
        return True
    return _is_close(best, other) and sites_differ(ours, theirs)


def _is_close(best: Choice, other: Choice) -> bool:
    return other.likeness.score >= best.likeness.score - MARGIN


def _best_first(choices: list[Choice]) -> list[Choice]:
    return sorted(choices, key=lambda choice: choice.likeness.rank, reverse=True)
