"""Decide how alike two crashes are."""

from ingest.grouping.matching.alignment import SAME, Alignment, SameFunction, align
from ingest.grouping.matching.guards import objection
from ingest.grouping.matching.likeness import Likeness
from ingest.grouping.matching.outline import Outline
from ingest.grouping.matching.renames import compare_renamed
from ingest.grouping.matching.twins import with_twins
from symbols.lookup.match import Catalog

SUGGEST_SCORE = 0.25
JOIN_SCORE = 0.55
STRONG_SCORE = 0.8


def compare(new: Outline, old: Outline, catalog: Catalog | None = None) -> Likeness:
    """Return the best case for the two being one bug, on any basis.

    Without a catalog of the builds, a rename can only be suggested.
    """
    found = [compare_stacks(new, old)]
    if renamed := compare_renamed(new, old, compare_stacks, catalog):
        found.append(renamed)
    return with_twins(max(found, key=lambda likeness: likeness.rank), new, old)


def compare_stacks(new: Outline, old: Outline, same: SameFunction | None = None) -> Likeness:
    alignment = align(new.calls, old.calls, same)
    shared = sum(pair.fit == SAME for pair in alignment.pairs)
    score = alignment.score if shared else 0.0
    if _sites_differ(new, old, alignment):
        score /= 2
    against = objection(new, old)
    may_join = score >= JOIN_SCORE and not against
    return Likeness(
        score=score,
        reason=f"The stacks share {shared} of their top calls. {against or ''}".strip(),
        pairs=tuple(
            (new.calls[p.new].position, old.calls[p.old].position) for p in alignment.pairs
        ),
        may_join=may_join,
        is_strong=may_join and score >= STRONG_SCORE,
        is_worth_suggesting=score >= SUGGEST_SCORE,
    )


def _sites_differ(new: Outline, old: Outline, alignment: Alignment) -> bool:
    ours = next((i for i, call in enumerate(new.calls) if not call.is_general), None)
    theirs = next((i for i, call in enumerate(old.calls) if not call.is_general), None)
    if ours is None or theirs is None or not (new.calls[ours].name and old.calls[theirs].name):
        return False
    return not any(pair.new == ours or pair.old == theirs for pair in alignment.pairs)
