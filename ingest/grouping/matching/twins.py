"""Twins: crashes in the same unnamed functions of two builds, as the functions' keys show."""

from dataclasses import replace

from ingest.grouping.matching.guards import objection
from ingest.grouping.matching.likeness import Basis, Likeness
from ingest.grouping.matching.outline import Outline, OutlineCall
from ingest.grouping.matching.twin_frames import Fit, FramePair, is_refuted, pair_frames

#: Less code than this may be unique in two builds by chance, as an accessor is when fields move.
MIN_INSTRUCTIONS = 6
#: The score of frames that do not allow a join is scaled by this.
DOUBT = 0.9
#: And that of stacks whose functions differ by this, which puts them behind any twin.
REFUTED = 0.6
MAX_KEYED_TERMS = 8
MAX_REFERENCE_TERMS = 3
UNIQUE_WEIGHT, SHARED_WEIGHT, REFERENCES_WEIGHT = 1.0, 0.6, 0.4


def key_terms(outline: Outline) -> dict[str, float]:
    """Return the terms that lead to a stack's twins. Named frames have them for a stripped twin."""
    keys = [call.code_key for call in outline.calls if call.is_signed and call.code_key]
    terms = {}
    for key in keys[-MAX_KEYED_TERMS:]:
        terms[f"code {key.digest}"] = UNIQUE_WEIGHT if key.is_unique else SHARED_WEIGHT
    # The deepest, because an abort's top frames are the same in every crash of a library.
    for key in [key for key in keys if key.is_unique][-MAX_REFERENCE_TERMS:]:
        terms[f"references {key.references}"] = REFERENCES_WEIGHT
    return terms


def with_twins(likeness: Likeness, new: Outline, old: Outline) -> Likeness:
    """Let the keys overrule what the stacks alone suggest, where they have something to say."""
    ours, theirs = new.stripped_calls, old.stripped_calls
    if _is_of_other_build(ours, old) or _is_of_other_build(theirs, new):
        return _across_builds(likeness, new, old)
    # In one stored build, an address tells functions apart as surely as a name does.
    are_whole = not (new.is_fragment or old.is_fragment)
    if ours and theirs and are_whole and is_refuted(pair_frames(new, old)):
        return _refuted(likeness, "The stored build shows that they pass through other functions.")
    return likeness


def _across_builds(likeness: Likeness, new: Outline, old: Outline) -> Likeness:
    pairs = pair_frames(new, old)
    if is_refuted(pairs):
        return _refuted(likeness, "Their machine code differs in an unnamed function.")
    if _are_twins(pairs):
        return _twin_likeness(pairs, new, old)
    if not likeness.may_join:
        return likeness
    reason = "The stacks align, but no stored code shows that every unnamed function is the same."
    return replace(likeness, basis=Basis.TWINS, reason=reason, may_join=False, is_strong=False)


def _refuted(likeness: Likeness, reason: str) -> Likeness:
    """Keep the pairs and some of the score, with which they are still shown as similar."""
    return Likeness(likeness.score * REFUTED, reason, pairs=likeness.pairs, is_ruled_out=True)


def _is_of_other_build(calls: list[OutlineCall], other: Outline) -> bool:
    """Tell whether any of these calls is in a build that the other crash surely did not run."""
    if not calls:
        return False
    builds = {call.build for call in other.calls}
    of_unknown_build = {call.library for call in other.calls if not call.build}
    return any(call.build not in builds and call.library not in of_unknown_build for call in calls)


def _are_twins(pairs: list[FramePair]) -> bool:
    fits = [pair.fit for pair in pairs]
    if not fits or fits[0] is Fit.UNKNOWN:
        return False
    if Fit.UNKNOWN in fits and not {Fit.UNIQUE, Fit.SAME} & set(fits):
        return False
    has_key = bool({Fit.UNIQUE, Fit.COPY, Fit.CHANGED} & set(fits))
    return has_key and sum(pair.instructions for pair in pairs) >= MIN_INSTRUCTIONS


def _twin_likeness(pairs: list[FramePair], new: Outline, old: Outline) -> Likeness:
    against = objection(new, old)
    doubt = against or _doubt(pairs)
    score = sum(pair.score for pair in pairs) / len(pairs)
    if doubt:
        reason = f"The machine code of both builds suggests the same functions. {doubt}"
    else:
        reason = (
            "Each unnamed function has the same machine code in both builds, no other function "
            "there has it, and both crashes are at the same instructions."
        )
    return Likeness(
        score=score * DOUBT if doubt else score,
        reason=reason,
        basis=Basis.TWINS,
        pairs=tuple(pair.positions for pair in pairs if pair.fit is not Fit.UNKNOWN),
        may_join=not doubt,
        is_strong=not doubt,
        is_worth_suggesting=not against,
        is_ruled_out=bool(against),
    )


def _doubt(pairs: list[FramePair]) -> str | None:
    """Return why twins are not certainly one bug, as a sentence."""
    fits = {pair.fit for pair in pairs}
    if Fit.UNKNOWN in fits:
        return "Not every frame could be recognised."
    if Fit.CHANGED in fits:
        return "At least one of them has changed."
    if Fit.COPY in fits:
        return "One of them has identical copies in its build, so it could be another."
    if not all(pair.is_same_place for pair in pairs):
        return "The crashes are at different places in them."
    return None
