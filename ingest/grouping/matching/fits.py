"""How well a call of one stack fits a call of another, from 0 to 1."""

from collections.abc import Sequence
from functools import cached_property

from ingest.grouping.calls import PAGE_MASK
from ingest.grouping.matching.outline import Outline, OutlineCall

#: The same name, or the same function of one build.
SAME = 1.0
#: Unnamed in one library, and about as far from the next call there. Builds change that little.
SPACED_ALIKE = 0.95
#: Unnamed in one library, and nothing more is known.
BOTH_UNNAMED = 0.7
ONE_UNNAMED = 0.35
SPACED_UNLIKE = 0.3

#: Where a function's bounds are unknown, two places this close may be in it.
NEARBY_BYTES = 256
#: Some reports print a return address, and others the call before it.
CALL_BYTES = 4
#: Two distances are alike if they differ by no more than this share, plus these bytes.
SPACING_SHARE, SPACING_BYTES = 0.2, 32
#: Calls that name no library are taken to share one if they are closer than this.
MAX_SPACING = 1 << 21


class StackPair:
    """Two outlines side by side. Its methods take an index into the calls of each."""

    def __init__(self, new: Outline, old: Outline) -> None:
        self.new, self.old = new, old
        self.are_desktop = new.is_desktop and old.is_desktop

    @cached_property
    def _may_share_a_place(self) -> bool:
        return not _places_in_page(self.new).isdisjoint(_places_in_page(self.old))

    @cached_property
    def _spacings(self) -> list[list[int | None]]:
        stacks = self.new.calls, self.old.calls
        return [[spacing(calls, index) for index in range(len(calls))] for calls in stacks]

    def fit(self, i: int, j: int) -> float:
        ours, theirs = self.new.calls[i], self.old.calls[j]
        if ours.name and theirs.name:
            return SAME if ours.name == theirs.name else 0.0
        if not _may_share_library(ours, theirs):
            return 0.0
        if self.is_one_build(i, j):
            return SAME if self._is_one_function(i, j) else 0.0
        if ours.is_general != theirs.is_general:
            return 0.0
        distances = self._spacings[0][i], self._spacings[1][j]
        if distances[0] is None or distances[1] is None:
            return ONE_UNNAMED if ours.name or theirs.name else BOTH_UNNAMED
        return SPACED_ALIKE if _are_alike(distances[0], distances[1]) else SPACED_UNLIKE

    def is_one_build(self, i: int, j: int) -> bool:
        """Without build ids, one place in common shows that a library is the same in both."""
        ours, theirs = self.new.calls[i], self.old.calls[j]
        if ours.build and theirs.build:
            return ours.build == theirs.build
        if not self._may_share_a_place:
            return False
        below = zip(self.new.calls[i:], self.old.calls[j:], strict=False)
        return any(_may_share_library(a, ours) and is_one_place(a, b) for a, b in below)

    def are_other_statements(self, i: int, j: int) -> bool:
        """Whether two calls of one function are known to be at different places in it."""
        ours, theirs = self.new.calls[i], self.old.calls[j]
        if ours.line and theirs.line:
            return ours.line != theirs.line
        if ours.location is None or theirs.location is None:
            return False
        return self.is_one_build(i, j) and not is_one_place(ours, theirs)

    def are_one_statement(self, i: int, j: int) -> bool:
        ours, theirs = self.new.calls[i], self.old.calls[j]
        return bool(ours.line and ours.line == theirs.line) or is_one_place(ours, theirs)

    def _is_one_function(self, i: int, j: int) -> bool:
        ours, theirs = self.new.calls[i], self.old.calls[j]
        if ours.function_start is not None and theirs.function_start is not None:
            return ours.function_start == theirs.function_start
        if is_one_place(ours, theirs):
            return True
        # Small functions lie side by side, but one call seldom leads to both.
        distance = _distance(ours, theirs)
        return distance is not None and distance <= NEARBY_BYTES and self._have_one_caller(i, j)

    def _have_one_caller(self, i: int, j: int) -> bool:
        if i + 1 == len(self.new.calls) or j + 1 == len(self.old.calls):
            return False
        ours, theirs = self.new.calls[i + 1], self.old.calls[j + 1]
        if ours.name and theirs.name:
            return ours.name == theirs.name and not self.are_other_statements(i + 1, j + 1)
        return is_one_place(ours, theirs)


def is_one_place(ours: OutlineCall, theirs: OutlineCall) -> bool:
    if not _may_share_library(ours, theirs):
        return False
    if ours.build and theirs.build:
        distance = _distance(ours, theirs)
        return ours.build == theirs.build and distance is not None and distance <= CALL_BYTES
    return _distance(ours, theirs) == 0


def spacing(calls: Sequence[OutlineCall], index: int) -> int | None:
    """Return the bytes from a call to the next one in its library, which no slide changes."""
    call = calls[index]
    if call.location is None:
        return None
    for caller in calls[index + 1 :]:
        if caller.location is not None and _may_share_library(call, caller):
            distance = call.location - caller.location
            if abs(distance) < MAX_SPACING or (call.library and caller.library):
                return distance
    return None


def _places_in_page(outline: Outline) -> set[int]:
    return {call.location & PAGE_MASK for call in outline.calls if call.location is not None}


def _may_share_library(ours: OutlineCall, theirs: OutlineCall) -> bool:
    """gdb prints no library beside a name that has a source file."""
    return ours.library == theirs.library or not (ours.library and theirs.library)


def _distance(ours: OutlineCall, theirs: OutlineCall) -> int | None:
    if ours.offset is not None and theirs.offset is not None:
        return abs(ours.offset - theirs.offset)
    if ours.location is None or theirs.location is None:
        return None
    # Libraries load at page boundaries, so only the place within a page can be compared.
    difference = ours.location - theirs.location
    return min(difference & PAGE_MASK, -difference & PAGE_MASK)


def _are_alike(ours: int, theirs: int) -> bool:
    return abs(ours - theirs) <= SPACING_SHARE * max(abs(ours), abs(theirs)) + SPACING_BYTES
