"""Decide how alike two crashes are."""

from ingest.grouping.matching.alignment import Alignment, align
from ingest.grouping.matching.evidence import Evidence, evidence_of, one_says_less
from ingest.grouping.matching.fits import SAME, SPACED_ALIKE, StackPair
from ingest.grouping.matching.guards import objection, sites_differ
from ingest.grouping.matching.likeness import Likeness
from ingest.grouping.matching.outline import Outline
from ingest.grouping.matching.renames import compare_renamed
from ingest.grouping.matching.twins import with_twins
from symbols.lookup.match import Catalog

SUGGEST_SCORE = 0.25
STRONG_SCORE = 0.8
#: Equal messages close this share of the gap to a perfect score.
MESSAGE_SHARE = 0.3
#: These scale the score of two stacks that cannot be joined, and of two with other named sites.
DOUBT, OTHER_FUNCTION = 0.7, 0.5

_OTHER_PLACES = "Nothing shows that they crashed in the same place."
_RULED_OUT = Likeness(0.0, "", is_ruled_out=True)


def compare(
    new: Outline, old: Outline, catalog: Catalog | None = None, *, only_to_join: bool = False
) -> Likeness:
    """Return the best case for the two being one bug, on any basis.

    Without a catalog of the builds, a rename can only be suggested.
    """
    found = [compare_stacks(new, old, only_to_join=only_to_join)]
    if renamed := compare_renamed(new, old, compare_stacks, catalog):
        found.append(renamed)
    return with_twins(max(found, key=lambda likeness: likeness.rank), new, old)


def compare_stacks(new: Outline, old: Outline, *, only_to_join: bool = False) -> Likeness:
    """With `only_to_join`, save the work of aligning stacks that could not be joined anyway."""
    stacks = StackPair(new, old)
    against = objection(new, old)
    evidence = None if against else evidence_of(stacks)
    if only_to_join and not evidence:
        return _RULED_OUT
    alignment = align(stacks)
    score = _score(new, old, alignment, evidence)
    may_join = evidence is not None and score >= evidence.min_score
    verdict = evidence.sentence if evidence else against or _OTHER_PLACES
    return Likeness(
        score=score,
        reason=f"{verdict} {_in_common(alignment)}".strip(),
        pairs=tuple((new.calls[i].position, old.calls[j].position) for i, j, _ in alignment.pairs),
        may_join=may_join,
        is_strong=may_join and _is_strong(stacks, evidence, score),
        is_worth_suggesting=may_join or score >= SUGGEST_SCORE,
        is_ruled_out=evidence is None,
    )


def _score(new: Outline, old: Outline, alignment: Alignment, evidence: Evidence | None) -> float:
    # Any two stacks in one stripped library align a little.
    counts = evidence or any(pair.fit >= SPACED_ALIKE for pair in alignment.pairs)
    score = alignment.score if counts else 0.0
    if new.message and new.message == old.message:
        score += MESSAGE_SHARE * (1 - score)
    if evidence:
        return score
    return score * (OTHER_FUNCTION if sites_differ(new, old) else DOUBT)


def _is_strong(stacks: StackPair, evidence: Evidence | None, score: float) -> bool:
    new, old = stacks.new, stacks.old
    if evidence is not Evidence.FUNCTION or new.site is None or old.site is None:
        return evidence is Evidence.CHECK or (evidence is Evidence.MOVED and score >= STRONG_SCORE)
    is_named = bool(new.site_name and old.site_name) and not one_says_less(new, old)
    return score >= STRONG_SCORE and (is_named or stacks.are_one_statement(new.site, old.site))


def _in_common(alignment: Alignment) -> str:
    shared = sum(pair.fit == SAME for pair in alignment.pairs)
    if not shared:
        return ""
    return f"The stacks share {shared} {'call' if shared == 1 else 'calls'}."
