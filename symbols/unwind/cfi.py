"""Finding a frame's caller by its call frame information."""

from typing import NamedTuple

from symbols.unwind.calls import Calls, Link
from symbols.unwind.process import Trust
from symbols.unwind.rules import RETURN_ADDRESS, Rules
from symbols.unwind.stack import Stack, StackFrame

#: In bytes.
MAX_PUSHED_ARGUMENTS = 32
MAX_GROWTH = 1024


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
    if rules.base != stack.cpu.sp and frame.has_stale_pointer:
        return Step(_with_guessed_pointer(stack, calls, frame, rules))
    if rules.base == stack.cpu.sp and frame.slack:
        return Step(_with_guessed_sp(stack, calls, frame, rules))
    slot = rules.slot_of(RETURN_ADDRESS, frame.sp)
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
        caller.has_stale_pointer = frame.has_stale_pointer
    return caller


def _with_guessed_pointer(
    stack: Stack, calls: Calls, frame: StackFrame, rules: Rules
) -> StackFrame | None:
    """Work out the frame pointer from the size of the frame, which the prologue tells."""
    offset, alignment = rules.base_offset or 0, stack.cpu.alignment
    stated = calls.prologue(frame).size
    smallest = stated + -stated % alignment
    # Only on x86 is it usual for a frame to grow, by the arguments of a call.
    largest_likely = smallest + (MAX_PUSHED_ARGUMENTS if stack.process.arch == "x86" else 0)
    likely = None
    for size in range(smallest, smallest + MAX_GROWTH, alignment):
        registers = {**frame.registers, rules.base: frame.sp + size - offset}
        caller = _caller(stack, frame, rules, frame.sp, registers)
        link = calls.link(caller, frame) if caller else Link.REFUTED
        if link is Link.PROVEN:
            return caller
        if link is Link.POSSIBLE and stated and size <= largest_likely:
            likely = likely if likely and likely.image else caller
        if size >= largest_likely and (likely or not calls.is_after_call(frame)):
            break
    return likely


def _with_guessed_sp(
    stack: Stack, calls: Calls, frame: StackFrame, rules: Rules
) -> StackFrame | None:
    """On ARM, a callee without CFI does not tell how large its frame is."""
    sp = _sp_by_frame_pointer(stack, calls, frame, rules)
    if sp is not None:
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


def _sp_by_frame_pointer(stack: Stack, calls: Calls, frame: StackFrame, rules: Rules) -> int | None:
    """On arm64 the frame pointer points at where the function saved the last one."""
    slot, pointer = rules.slot_of(stack.cpu.fp, frame.sp), frame.registers.get(stack.cpu.fp)
    if stack.process.arch != "arm64" or slot is None or pointer is None:
        return None
    if calls.is_after_call(frame) and not calls.prologue(frame).sets_x29:
        return None
    return frame.sp + pointer - slot if 0 <= pointer - slot <= frame.slack else None
