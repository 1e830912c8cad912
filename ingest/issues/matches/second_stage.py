"""The second stage of grouping: which issue, if any, a signature's stack belongs with.

This only reads, and needs no lock. The `*_signatures` modules act on what it finds.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ingest.grouping.matching import (
    Basis,
    Candidate,
    Choice,
    Likeness,
    Outline,
    best_match,
    compare_each,
    ranked,
)
from ingest.index.search import Found, find_candidates
from ingest.issues import decisions
from ingest.issues.family import Family
from ingest.issues.matches.known import Known, load_anchors, load_known, with_anchors
from ingest.issues.refusals import kept_apart_from
from ingest.models import Issue, Project
from symbols.lookup.match import Catalog


class Verdict(NamedTuple):
    known: Known
    likeness: Likeness
    #: If not, the issue is only suggested.
    joins: bool

    @property
    def earlier(self) -> int | None:
        """If the issue is new as well, the position of the outline that starts it."""
        return -1 - self.known.issue_id if self.known.issue_id < 0 else None


def placeholder_id(position: int) -> int:
    """Return the id that stands for the trace and the issue of the outline at a position."""
    return -1 - position


def decide(project: Project, outlines: Sequence[Outline], catalog: Catalog) -> list[Verdict | None]:
    """Say what becomes of these new signatures if they arrive in this order."""
    return SecondStage(catalog).decide(project, outlines)


class SecondStage:
    """Decide once before taking the lock: deciding again under it repeats only what has changed."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._searched: tuple[int, list[Outline]] | None = None
        self._found: list[Found] = []
        self._verdicts: dict[Outline, tuple[list[Known], Verdict | None]] = {}

    def decide(self, project: Project, outlines: Sequence[Outline]) -> list[Verdict | None]:
        all_found = self._search(project, list(outlines))
        stored = load_known([each for found in all_found for each in found.stored])
        anchors = load_anchors(stored.values())
        new: list[Known] = []
        verdicts = []
        for outline, found in zip(outlines, all_found, strict=True):
            known = [stored[pk] for pk, *_ in found.stored if pk in stored]
            known += [new[position] for position in found.earlier]
            known = with_anchors(known, anchors)
            verdict = spare_ignored(outline, known, self._closest(outline, known), self._catalog)
            if verdict and not project.joins_similar_stacks:
                verdict = verdict._replace(joins=False)
            verdicts.append(verdict)
            new.append(_once_stored(outline, placeholder_id(len(new)), verdict))
            if new[-1].is_unconfirmed and verdict:
                anchors.setdefault(new[-1].anchor_id, verdict.known)
        return verdicts

    def _search(self, project: Project, outlines: list[Outline]) -> list[Found]:
        wanted = (project.index_version(), outlines)
        if wanted != self._searched:
            self._searched, self._found = wanted, find_candidates(project.pk, outlines)
        return self._found

    def _closest(self, outline: Outline, known: list[Known]) -> Verdict | None:
        compared, verdict = self._verdicts.get(outline, (None, None))
        if compared != known:
            verdict = closest(outline, known, self._catalog)
            self._verdicts[outline] = known, verdict
        return verdict


def closest(outline: Outline, known: Sequence[Known], catalog: Catalog) -> Verdict | None:
    """Return the signature to join, or else the one to suggest."""
    # Oldest first, so that a tie goes the same way whether or not a signature is stored yet.
    known = sorted(known, key=lambda each: (each.trace_id < 0, abs(each.trace_id)))
    candidates = []
    for position, each in enumerate(known):
        candidates.append(Candidate(each.outline, each.issue_id, each.is_unconfirmed, position))
    compared = compare_each(outline, candidates, catalog)
    choices = [each for each in ranked(compared) if is_proposed(each.likeness)]
    if not choices:
        return None
    match = best_match(outline, compared) if _may_join_any(choices) else None
    choice = match or choices[0]
    return Verdict(known[choice.candidate.signature], choice.likeness, joins=bool(match))


def is_proposed(likeness: Likeness) -> bool:
    """Tell whether to join or suggest. Stacks that are merely alike are only similar issues."""
    is_more_than_alike = likeness.may_join or likeness.basis is not Basis.STACKS
    return likeness.is_worth_suggesting and is_more_than_alike


def spare_ignored(
    outline: Outline, known: Sequence[Known], verdict: Verdict | None, catalog: Catalog
) -> Verdict | None:
    """Turn a join that would hide a stack on weak evidence into a suggestion.

    It may join an open issue instead, such as the one that an earlier stack of its kind started.
    """
    if not verdict or not verdict.joins or verdict.likeness.is_strong:
        return verdict
    if not verdict.known.is_closed or not _is_ignored(verdict.known):
        return verdict
    apart = kept_apart_from(verdict.known.issue_id)
    others = [each for each in known if not each.is_closed and each.issue_id not in apart]
    second = closest(outline, others, catalog)
    return second if second and second.joins else verdict._replace(joins=False)


def _may_join_any(choices: list[Choice]) -> bool:
    return any(choice.likeness.may_join for choice in choices)


def _is_ignored(known: Known) -> bool:
    survivor = Issue.objects.filter(pk=known.issue_id).first()
    if not survivor:  # Without the lock, it may just have been deleted.
        return False
    family = Family.around(survivor, [known.anchor_id])
    return decisions.is_ignored(family, family.members.get(known.anchor_id, survivor))


def _once_stored(outline: Outline, own_id: int, verdict: Verdict | None) -> Known:
    if verdict and verdict.joins:
        return verdict.known._replace(outline=outline, trace_id=own_id, home_id=own_id)
    return Known(outline, own_id, issue_id=own_id, home_id=own_id, anchor_id=own_id)
