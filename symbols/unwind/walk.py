"""Walking the stacks of a stopped process: by CFI, then by frame pointers, then by a scan."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from symbols.lookup.match import Catalog
from symbols.unwind import frame_pointers
from symbols.unwind.calls import Calls, Link
from symbols.unwind.cfi import step_by_cfi
from symbols.unwind.process import LoadedModule, Process, StoppedThread
from symbols.unwind.scan import by_scan
from symbols.unwind.stack import Code, OutOfStepsError, Stack, StackFrame

#: A step is about one word read or one instruction decoded.
MAX_STEPS = 300_000


class Walked(NamedTuple):
    frames: list[StackFrame]
    #: False if the steps ran out.
    is_finished: bool


class Walker:
    """All threads that it walks share its steps."""

    def __init__(self, process: Process, catalog: Catalog) -> None:
        self._code = Code(process, catalog, MAX_STEPS)
        self._calls = Calls(self._code)

    def walk(self, thread: StoppedThread, max_frames: int) -> Walked:
        frames = []
        try:
            for frame in islice(self._frames(Stack(self._code, thread)), max_frames):
                frames.append(frame)
        except OutOfStepsError:
            return Walked(frames, is_finished=False)
        return Walked(frames, is_finished=True)

    def without_unwind_data(self) -> list[LoadedModule]:
        """List the modules that the stacks so far point into, and that have no stored CFI."""
        images = self._code.images
        return [module for module, image in images.items() if not (image and image.has_unwind_data)]

    def without_code(self) -> list[LoadedModule]:
        images = self._code.images
        return [module for module, image in images.items() if not (image and image.has_code)]

    def _frames(self, stack: Stack) -> Iterator[StackFrame]:
        frame: StackFrame | None = stack.top
        while frame:
            yield frame
            frame = self._caller(stack, frame)

    def _caller(self, stack: Stack, frame: StackFrame) -> StackFrame | None:
        calls = self._calls
        step = step_by_cfi(stack, calls, frame)
        if step and (step.caller or step.is_end):
            return step.caller
        if frame.is_top:
            is_bad_call = frame.address == stack.process.fault_address and not frame.rules()
            find = frame_pointers.after_bad_call if is_bad_call else frame_pointers.by_link_register
            if caller := find(stack, calls, frame):
                return caller
        recorded = frame_pointers.by_frame_pointer(stack, calls, frame)
        if recorded and calls.link(recorded, frame) is Link.PROVEN:
            return recorded
        # If this function keeps no record, the next one is its caller's, and passes the caller by.
        return by_scan(stack, calls, frame, recorded) or recorded
