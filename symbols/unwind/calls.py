"""Telling from a caller's machine code whether it can have called a frame.

A stack is full of return addresses from calls that have long returned. They all follow a call, so
only the call's target tells them from the live ones.
"""

from enum import IntEnum

from symbols.binaries.function_table import Function
from symbols.lookup.call_sites import follows_call
from symbols.lookup.image import Image
from symbols.unwind.branches import Jumps, call_target, jumps_out_of
from symbols.unwind.prologues import Prologue, read_prologue
from symbols.unwind.stack import Code, StackFrame

#: These end in SIGABRT, so a return address after a call to one is not from an earlier call.
NEVER_RETURN = {
    "abort",
    "__assert",
    "__assert2",
    "__assert_fail",
    "__android_log_assert",
    "__cxa_pure_virtual",
    "__stack_chk_fail",
    "_ZSt9terminatev",
}
MAX_TAIL_CALLS = 3
MAX_FUNCTION_BYTES = 32 * 1024
#: In a longer function, a jump through a register is taken for a `switch` and not a tail call.
MAX_WRAPPER_BYTES = 128


class Link(IntEnum):
    REFUTED = 0
    POSSIBLE = 1
    PROVEN = 2


class Calls:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._jumps: dict[tuple[str, int], Jumps] = {}

    def is_after_call(self, frame: StackFrame) -> bool | None:
        """Return None if the build's code is not stored."""
        if not (frame.image and frame.image.has_code):
            return None
        self._code.spend(4)
        return follows_call(frame.image, frame.instruction + 1)

    def link(self, caller: StackFrame, callee: StackFrame, *, is_adjacent: bool = True) -> Link:
        """Unless they are adjacent, frames of other modules may lie between the two."""
        is_after_call = self.is_after_call(caller)
        if is_after_call is False:
            return Link.REFUTED
        if not (is_after_call and caller.image):
            return Link.POSSIBLE
        target = call_target(caller.image, caller.instruction + 1, is_thumb=caller.address % 2 == 1)
        if target is None:
            return Link.POSSIBLE
        if target == caller.instruction + 1 and caller.image.arch == "x86":
            return Link.REFUTED  # This is how x86 code learns its own address.
        return self._leads_to(callee, caller.image, target, is_adjacent, MAX_TAIL_CALLS)

    def prologue(self, frame: StackFrame) -> Prologue:
        function = frame.image and frame.image.function_at(frame.instruction)
        if not (frame.image and function):
            return Prologue()
        self._code.spend(40)
        return read_prologue(frame.image, function)

    def _leads_to(
        self, callee: StackFrame, image: Image, target: int, is_adjacent: bool, tail_calls: int
    ) -> Link:
        self._code.spend(4)
        if image.linkage and (name := image.linkage.imported_at(target)):
            own = image.linkage.export_named(name)
            if own is None:
                return self._import_leads_to(callee, image, name, is_adjacent, tail_calls)
            target = own
        function = image.function_at(target)
        if function is None or function.end - function.start <= 1:
            return Link.POSSIBLE
        if _is_in(callee, image, function):
            return Link.PROVEN
        if function.end - function.start > MAX_FUNCTION_BYTES:
            return Link.POSSIBLE
        if not tail_calls:
            return Link.REFUTED
        jumps = self._jumps_out_of(image, function)
        is_wrapper = jumps.has_indirect and function.end - function.start <= MAX_WRAPPER_BYTES
        best = Link.POSSIBLE if is_wrapper else Link.REFUTED
        for each in jumps.targets:
            best = max(best, self._leads_to(callee, image, each, is_adjacent, tail_calls - 1))
        return best

    def _import_leads_to(
        self, callee: StackFrame, image: Image, name: str, is_adjacent: bool, tail_calls: int
    ) -> Link:
        if callee.image is image:
            return Link.REFUTED if is_adjacent or name in NEVER_RETURN else Link.POSSIBLE
        if name in NEVER_RETURN and not is_adjacent and self._code.process.is_abort:
            return Link.PROVEN
        for exporter in [callee.image, *self._code.images.values()]:
            self._code.spend(1)
            target = exporter.linkage.export_named(name) if exporter and exporter.linkage else None
            if exporter and target is not None:
                link = self._leads_to(callee, exporter, target, is_adjacent, max(tail_calls - 1, 0))
                may_hide_frames = exporter is callee.image or not exporter.has_unwind_data
                return max(link, Link.POSSIBLE) if may_hide_frames and not is_adjacent else link
        is_elsewhere = callee.image and callee.image.linkage
        return Link.REFUTED if is_adjacent and is_elsewhere else Link.POSSIBLE

    def _jumps_out_of(self, image: Image, function: Function) -> Jumps:
        key = (image.build_id, function.start)
        if key not in self._jumps:
            self._code.spend(20 + (function.end - function.start) // 4)
            self._jumps[key] = jumps_out_of(image, function)
        return self._jumps[key]


def _is_in(frame: StackFrame, image: Image, function: Function) -> bool:
    """The cold part of a function may be reached by an exception, with no jump."""
    if frame.image is not image:
        return False
    if function.start <= frame.instruction < function.end:
        return True
    part = image.function_at(frame.instruction)
    return bool(part and any(name.partition(".cold")[0] in function.names for name in part.names))
