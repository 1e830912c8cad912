"""Pairing the frames that two signatures rest on, and judging each pair by its functions' keys."""

from enum import Enum, auto
from itertools import zip_longest
from typing import NamedTuple

from ingest.grouping.matching.outline import Outline, OutlineCall
from ingest.grouping.rules import Fault
from symbols.binaries.key_table import FunctionKey

#: A changed function keeps its strings and named calls, and this much of its code and its length.
MIN_SIMILARITY = 0.75
MIN_LENGTH_RATIO = 0.8


class Fit(Enum):
    #: By name, or by address in one build.
    SAME = auto()
    #: The keys are equal, and each is unique in its build.
    UNIQUE = auto()
    #: The keys are equal, but other functions have that key too.
    COPY = auto()
    #: The keys differ, but the code is much alike.
    CHANGED = auto()
    UNKNOWN = auto()
    DIFFERENT = auto()


SCORES = {Fit.SAME: 1.0, Fit.UNIQUE: 1.0, Fit.COPY: 0.95, Fit.CHANGED: 0.9, Fit.UNKNOWN: 0.3}
#: Of a pair's score, where the two frames are at different places in the function.
OTHER_PLACE = 0.9


class FramePair(NamedTuple):
    fit: Fit
    #: The new crash's frame, and the old one's.
    positions: tuple[int, int] = (0, 0)
    is_same_place: bool = True
    similarity: float = 1.0
    #: How much code was compared.
    instructions: int = 0

    @property
    def score(self) -> float:
        place = 1.0 if self.is_same_place else OTHER_PLACE
        return SCORES.get(self.fit, 0.0) * self.similarity * place


def pair_frames(new: Outline, old: Outline) -> list[FramePair]:
    """Judge the frames in order, as deep as either signature goes."""
    ours, theirs = _own_frames(new), _own_frames(old)
    pairs = _judge(ours, theirs)
    if not _enter_system_alike(new, old):
        pairs.append(FramePair(Fit.UNKNOWN))
    if ours and theirs and ours[0].position != theirs[0].position and is_refuted(pairs):
        # Names let one stack skip the machinery on top, such as `__cxa_throw` and what it calls.
        named = max(ours[0], theirs[0], key=lambda call: call.position)
        if named.name:
            ours = [call for call in ours if call.position >= named.position]
            theirs = [call for call in theirs if call.position >= named.position]
            return [*_judge(ours, theirs), FramePair(Fit.UNKNOWN)]
    return pairs


def is_refuted(pairs: list[FramePair]) -> bool:
    return any(pair.fit is Fit.DIFFERENT for pair in pairs)


def _own_frames(outline: Outline) -> list[OutlineCall]:
    """Return one call for each frame outside the OS: the function that others were inlined in."""
    frames: dict[int, OutlineCall] = {}
    for call in outline.calls:
        if call.is_system:
            continue
        inlined = frames.get(call.position)
        is_signed_inside = inlined and inlined.is_signed
        frames[call.position] = call._replace(is_signed=True) if is_signed_inside else call
    if outline.fault != Fault.OVERFLOW:
        return list(frames.values())
    # A recursion may run out of stack at any point of its cycle.
    cycle = [call for call in frames.values() if call.is_signed]
    return sorted(cycle, key=lambda call: call.code_key.digest if call.code_key else "")


def _enter_system_alike(new: Outline, old: Outline) -> bool:
    """The OS's frames on top of the others and between them count as they do in a signature."""
    ours, theirs = (
        [call.name or call.library for call in outline.calls if call.is_system and call.is_signed]
        for outline in (new, old)
    )
    return ours == theirs


def _judge(ours: list[OutlineCall], theirs: list[OutlineCall]) -> list[FramePair]:
    shallower, deeper = sorted([_signed_depth(ours), _signed_depth(theirs)])
    pairs: list[FramePair] = []
    for depth, (new, old) in enumerate(zip_longest(ours[:deeper], theirs[:deeper])):
        if new is None or old is None:
            pairs.append(FramePair(Fit.UNKNOWN))
            continue
        pair = _pair(new, old)
        if pairs and _is_too_loose(pairs[-1].fit, pair.fit, new, old):
            pair = pair._replace(fit=Fit.DIFFERENT)
        if pair.fit is Fit.COPY and depth == deeper - 1 and _is_common(new, old):
            pair = pair._replace(fit=Fit.DIFFERENT)  # No caller says which of its copies this is.
        # An app's code changes with every release, and a named signature covers any caller.
        is_only_a_caller = new.library != ours[0].library or depth >= shallower > 0
        if pair.fit is Fit.DIFFERENT and is_only_a_caller:
            pair = FramePair(Fit.UNKNOWN)
        pairs.append(pair)
        if pair.fit is Fit.DIFFERENT:
            break
    return pairs


def _signed_depth(frames: list[OutlineCall]) -> int:
    return max((depth for depth, call in enumerate(frames, 1) if call.is_signed), default=0)


def _is_too_loose(callee: Fit, caller: Fit, new: OutlineCall, old: OutlineCall) -> bool:
    """Instances of a template look alike, and only the places that call them tell them apart."""
    if not (new.code_key and old.code_key):
        return False
    is_other_call = new.code_key.calls_before != old.code_key.calls_before
    return is_other_call and (callee in (Fit.COPY, Fit.CHANGED) or caller is Fit.CHANGED)


def _is_common(*calls: OutlineCall) -> bool:
    return any(call.code_key and call.code_key.is_common for call in calls)


def _pair(new: OutlineCall, old: OutlineCall) -> FramePair:
    positions = new.position, old.position
    ours, theirs = new.code_key, old.code_key
    instructions = min(ours.length, theirs.length) if ours and theirs else 0
    if new.name and old.name:
        fit = Fit.SAME if new.name == old.name else Fit.DIFFERENT
        return FramePair(fit, positions, instructions=instructions)
    if new.build and new.build == old.build:
        is_same = (new.function_start or new.offset) == (old.function_start or old.offset)
        return FramePair(Fit.SAME if is_same else Fit.DIFFERENT, positions)
    if not (ours and theirs):
        return FramePair(Fit.UNKNOWN)
    if ours.digest == theirs.digest:
        is_same_place = ours.instructions_before == theirs.instructions_before
        return FramePair(_fit_of_equals(ours, theirs), positions, is_same_place, 1.0, instructions)
    if similarity := _similarity_if_changed(ours, theirs):
        is_same_place = ours.calls_before == theirs.calls_before
        return FramePair(Fit.CHANGED, positions, is_same_place, similarity, instructions)
    return FramePair(Fit.DIFFERENT, positions)


def _fit_of_equals(new: FunctionKey, old: FunctionKey) -> Fit:
    if new.is_unique and old.is_unique:
        return Fit.UNIQUE
    return Fit.COPY if new.constants == old.constants else Fit.DIFFERENT


def _similarity_if_changed(new: FunctionKey, old: FunctionKey) -> float | None:
    """A function that has exact copies is a template's instance, and has many near ones too."""
    if not (new.is_unique and old.is_unique) or new.references != old.references:
        return None
    if min(new.length, old.length) < MIN_LENGTH_RATIO * max(new.length, old.length):
        return None
    similarity = new.similarity(old)
    return similarity if similarity >= MIN_SIMILARITY else None
