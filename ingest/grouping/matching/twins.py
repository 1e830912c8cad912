"""Twins: crashes in the same unnamed functions of two builds, as the functions' keys show."""

from dataclasses import replace

from ingest.grouping.matching.guards import objection
from ingest.grouping.matching.likeness import Basis, Likeness
from ingest.grouping.matching.outline import Outline
from ingest.grouping.matching.twin_frames import Fit, FramePair, pair_frames

#: Less code than this may be unique in two builds by chance, as an accessor is when fields move.
MIN_INSTRUCTIONS = 6
#: The score of frames that do not allow a join is scaled by this.
DOUBT = 0.9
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
    if not (_rests_on_other_code(new, old) or _rests_on_other_code(old, new)):
        return likeness
    pairs = pair_frames(new, old)
    if _are_twins(pairs):
        return _twin_likeness(pairs, new, old)
    if any(pair.fit is Fit.DIFFERENT for pair in pairs):
        reason = "Their machine code shows that they are in different functions."
        likeness = replace(likeness, is_worth_suggesting=False)
    else:
        reason = "The stored builds do not show that their unnamed functions are the same."
    return replace(likeness, may_join=False, is_strong=False, reason=f"{likeness.reason} {reason}")


def _rests_on_other_code(ours: Outline, theirs: Outline) -> bool:
    """Tell whether a signature rests on stored, unnamed code that the other crash did not run."""
    for call in ours.calls:
        if call.is_signed and call.code_key and not call.name:
            may_be_same_build = any(
                other.build == call.build if other.build else other.library == call.library
                for other in theirs.calls
            )
            if not may_be_same_build:
                return True
    return False


def _are_twins(pairs: list[FramePair]) -> bool:
    fits = [pair.fit for pair in pairs]
    if not fits or Fit.DIFFERENT in fits or fits[0] is Fit.UNKNOWN:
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
    )


def _doubt(pairs: list[FramePair]) -> str | None:
    """Return why twins are not certainly one bug, as a sentence."""
    fits = {pair.fit for pair in pairs}
    if Fit.UNKNOWN in fits:
        return "Not every frame could be recognised."
    if Fit.CHANGED in fits:
        return "At least one of them has changed."
    if Fit.COPY in fits:
        return "Other functions there have the same code."
    if not all(pair.is_same_place for pair in pairs):
        return "The crashes are at different places in them."
    return None
