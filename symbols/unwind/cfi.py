"""Finding a frame's caller by its call frame information."""

from typing import NamedTuple

from symbols.unwind.calls import Calls, Link
from symbols.unwind.process import Trust
from symbols.unwind.rules import Rules
from symbols.unwind.stack import Stack, StackFrame

MAX_POINTERS = 16


class Step(NamedTuple):
    caller: StackFrame | None = None
    #: The frame is the thread's first, or the dump holds no more of the stack.
    is_end: bool = False


def step_by_cfi(stack: Stack, calls: Calls, frame: StackFrame) -> Step | None:
    """Return None if the frame's code has no CFI."""
    found = frame.rules()
    if not found:
        return None
    rules = Rules(stack, found)
    if rules.ends_the_stack:
        return Step(is_end=True)
    if rules.base != stack.cpu.sp and frame.saved_pointers:
        return Step(_with_guessed_pointer(stack, calls, frame, rules))
    if rules.base == stack.cpu.sp and frame.slack:
        return Step(_with_guessed_sp(stack, calls, frame, rules))
    slot = rules.slot_of(".ra", frame.sp)
    if slot is not None and stack.addresses and slot >= stack.addresses.stop:
        return Step(is_end=frame.trust is not Trust.SCAN)
    caller = _caller(stack, frame, rules, frame.sp, frame.registers)
    # Apple's and ARM's compact tables are wrong within a prologue, where only a top frame can be.
    if caller and frame.is_top and calls.is_after_call(caller) is False:
        return Step()
    return Step(caller)


def _caller(
    stack: Stack, frame: StackFrame, rules: Rules, sp: int, registers: dict[str, int]
) -> StackFrame | None:
    restored = rules.apply(sp, registers)
    # Only the top frame can be a leaf with nothing on the stack. So no walk can loop.
    if restored is None or restored.sp < frame.sp + (0 if frame.is_top else 1):
        return None
    caller = stack.caller(restored.return_address, Trust.CFI, restored.sp, restored.registers)
    if caller and rules.base == stack.cpu.sp:
        caller.saved_pointers = frame.saved_pointers
    return caller


def _with_guessed_pointer(
    stack: Stack, calls: Calls, frame: StackFrame, rules: Rules
) -> StackFrame | None:
    """A scan has passed over frames, and any of them may have saved the frame pointer."""
    for pointer in _pointers(frame, rules.base):
        caller = _caller(stack, frame, rules, frame.sp, {**frame.registers, rules.base: pointer})
        if caller and calls.is_after_call(caller) is not False:
            if calls.link(caller, frame) is not Link.REFUTED:
                return caller
            if pointer == frame.registers.get(rules.base):
                break  # The register does point at a frame, and that is another function's.
    return None


def _with_guessed_sp(
    stack: Stack, calls: Calls, frame: StackFrame, rules: Rules
) -> StackFrame | None:
    """On ARM, a callee without CFI does not tell how large its frame is."""
    if (sp := _sp_by_frame_pointer(stack, frame, rules)) is not None:
        caller = _caller(stack, frame, rules, sp, frame.registers)
        if caller and calls.link(caller, frame) is not Link.REFUTED:
            return caller
    alignment = stack.cpu.alignment
    for sp in range(frame.sp + -frame.sp % alignment, frame.sp + frame.slack + 1, alignment):
        caller = _caller(stack, frame, rules, sp, frame.registers)
        if caller and calls.link(caller, frame) is Link.PROVEN:
            return caller
    # A leaf usually has no frame, and elsewhere than on arm64 Linux a return address is at its top.
    is_likely = frame.sp == stack.top.sp or stack.process.arch == "arm" or stack.process.is_apple
    caller = _caller(stack, frame, rules, frame.sp, frame.registers) if is_likely else None
    return caller if caller and calls.link(caller, frame) is not Link.REFUTED else None


def _sp_by_frame_pointer(stack: Stack, frame: StackFrame, rules: Rules) -> int | None:
    """On arm64 the frame pointer points at where the function saved the last one."""
    slot, pointer = rules.slot_of(stack.cpu.fp, frame.sp), frame.registers.get(stack.cpu.fp)
    if stack.process.arch != "arm64" or slot is None or pointer is None:
        return None
    return frame.sp + pointer - slot if 0 <= pointer - slot <= frame.slack else None


def _pointers(frame: StackFrame, register: str) -> list[int]:
    pointers = {frame.registers.get(register, 0), *frame.saved_pointers}
    return sorted(pointer for pointer in pointers if pointer >= frame.sp)[:MAX_POINTERS]
