"""Walking the stacks of a stopped process: by CFI, then by frame pointers, then by a scan."""

from dataclasses import dataclass, field

from symbols.lookup.match import Catalog
from symbols.unwind import frame_pointers
from symbols.unwind.calls import Calls, Link
from symbols.unwind.cfi import step_by_cfi
from symbols.unwind.process import LoadedModule, Process, StoppedThread, Trust
from symbols.unwind.scan import by_scan
from symbols.unwind.stack import Code, OutOfStepsError, Stack, StackFrame


@dataclass(slots=True)
class Walked:
    frames: list[StackFrame]
    #: False if the steps ran out.
    is_finished: bool = True
    #: False if the dump holds none of the stack's memory.
    has_stack: bool = True
    #: The modules that scans near the top came across, and whose frames they may have missed.
    passed_over: list[LoadedModule] = field(default_factory=list)


class Walker:
    """Its walks share its steps. A step is about a word read or an instruction decoded."""

    def __init__(self, process: Process, catalog: Catalog, steps: int) -> None:
        self._code = Code(process, catalog, steps)
        self._calls = Calls(self._code)

    def walk(self, thread: StoppedThread, max_frames: int) -> Walked:
        stack = Stack(self._code, thread)
        walked = Walked([stack.top], has_stack=bool(stack.addresses))
        try:
            while len(walked.frames) < max_frames and (caller := self._caller(stack, walked)):
                walked.frames.append(caller)
        except OutOfStepsError:
            walked.is_finished = False
        return walked

    def has_unwind_data(self, module: LoadedModule) -> bool:
        image = self._code.images.get(module)
        return bool(image and image.has_unwind_data)

    def lacked_builds(self) -> set[str]:
        """Return the ids of the builds whose CFI or code might have changed the walks so far."""
        lacked = set()
        for module, image in self._code.images.items():
            if module.build_id and not (image and image.has_unwind_data and image.has_code):
                lacked.add(module.build_id)
        return lacked

    def _caller(self, stack: Stack, walked: Walked) -> StackFrame | None:
        calls, frame = self._calls, walked.frames[-1]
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
        scanned = by_scan(stack, calls, frame, recorded)
        if not recorded:
            self._note_passed_over(walked, scanned)
        return scanned or recorded

    def _note_passed_over(self, walked: Walked, scanned: StackFrame | None) -> None:
        callee = walked.frames[-1]
        if scanned and self._calls.link(scanned, callee, is_adjacent=False) is Link.PROVEN:
            return
        if all(frame.trust is not Trust.CFI for frame in walked.frames):
            walked.passed_over = list(self._code.images)
