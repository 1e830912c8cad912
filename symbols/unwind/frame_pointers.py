"""Finding a frame's caller by the calling convention: the link register and frame records.

A frame record is two words on the stack: the caller's frame pointer, then the return address.
"""

from typing import NamedTuple

from symbols.unwind.calls import Calls, Link
from symbols.unwind.process import Trust
from symbols.unwind.stack import Stack, StackFrame

#: In ARM's status register.
THUMB_STATE = 0x20
#: Records of code that is in no module, such as a JIT compiler's, are passed over.
MAX_PASSED_RECORDS = 256
#: Two addresses that lie further apart are in different functions.
MAX_FUNCTION_SIZE = 0x10000
#: What a function on 32-bit ARM that is still using its link register may have pushed.
MAX_LEAF_FRAME = 256


class Record(NamedTuple):
    address: int
    next: int
    return_address: int


def keeps_records(stack: Stack) -> bool:
    """Tell whether the platform has all code keep frame pointers, apart from leaf functions."""
    return stack.process.is_apple or stack.process.arch == "arm64"


def after_bad_call(stack: Stack, calls: Calls, top: StackFrame) -> StackFrame | None:
    """A call to an address with no code has left everything as the caller had it."""
    cpu = stack.cpu
    if cpu.lr:
        address, sp = top.registers[cpu.lr], top.sp
    else:
        address, sp = stack.word(top.sp) or 0, top.sp + cpu.word
    caller = stack.caller(address, Trust.FRAME_POINTER, sp, stack.callee_saved(top))
    if caller is None or caller.address == top.address:
        return None
    return None if calls.link(caller, top) is Link.REFUTED else caller


def by_link_register(stack: Stack, calls: Calls, top: StackFrame) -> StackFrame | None:
    """The register is stale once the function has made a call, so that must be ruled out."""
    if not stack.cpu.lr:
        return None
    slack = max(stack.cpu.slack, MAX_LEAF_FRAME)
    registers = stack.callee_saved(top)
    caller = stack.caller(
        top.registers[stack.cpu.lr], Trust.FRAME_POINTER, top.sp, registers, slack
    )
    if caller is None:
        return None
    record = _first_record(stack, top)
    if record and stack.code.without_signature(record.return_address) == caller.address:
        return None  # The function has saved it, and the record tells more.
    link = calls.link(caller, top)
    if link is Link.REFUTED:
        return None
    if stack.process.arch == "arm64":
        return None if _may_share_a_function(caller, top) else caller
    # On 32-bit ARM a return does not restore the register, so a stale one may point anywhere.
    is_from_outside = caller.module != top.module and calls.is_after_call(caller)
    is_proven = link is Link.PROVEN and not _may_share_a_function(caller, top)
    return caller if is_proven or is_from_outside else None


def _may_share_a_function(caller: StackFrame, top: StackFrame) -> bool:
    if caller.module != top.module:
        return False
    function = top.image and top.image.function_at(top.instruction)
    if function and function.end - function.start > 1:
        return function.start <= caller.instruction < function.end
    return abs(caller.address - top.address) <= MAX_FUNCTION_SIZE


def by_frame_pointer(stack: Stack, calls: Calls, frame: StackFrame) -> StackFrame | None:
    """Return the frame of the next record. A function that keeps none is passed over."""
    record = _first_record(stack, frame)
    for _ in range(MAX_PASSED_RECORDS if keeps_records(stack) else 1):
        if record is None:
            break
        if caller := _frame_of(stack, record):
            return caller if _is_credible(stack, calls, frame, caller, record) else None
        record = _next_record(stack, record)
    return None


def _is_credible(
    stack: Stack, calls: Calls, frame: StackFrame, caller: StackFrame, record: Record
) -> bool:
    is_after_call = calls.is_after_call(caller)
    if is_after_call is False:
        return False
    if keeps_records(stack):
        return True
    if is_after_call and calls.link(caller, frame) is Link.PROVEN:
        return True
    # Elsewhere the register may hold any pointer, so it takes two records in a row.
    following = _next_record(stack, record)
    next_caller = following and _frame_of(stack, following)
    if next_caller and calls.is_after_call(next_caller) is not False:
        return True
    return frame.trust is Trust.FRAME_POINTER and bool(is_after_call or frame.image)


def _frame_of(stack: Stack, record: Record) -> StackFrame | None:
    cpu = stack.cpu
    registers = {_register(stack, is_thumb=record.return_address % 2 == 1): record.next}
    sp = record.address + 2 * cpu.word
    return stack.caller(record.return_address, Trust.FRAME_POINTER, sp, registers, cpu.slack)


def _first_record(stack: Stack, frame: StackFrame) -> Record | None:
    state = frame.registers.get("cpsr", 0) & THUMB_STATE if frame.is_top else frame.address % 2
    address = frame.registers.get(_register(stack, is_thumb=bool(state)))
    return None if address is None else _record_at(stack, address, frame.sp)


def _next_record(stack: Stack, record: Record) -> Record | None:
    return _record_at(stack, record.next, record.address + 2 * stack.cpu.word)


def _record_at(stack: Stack, address: int, lowest: int) -> Record | None:
    if address < lowest or address % stack.cpu.word or address not in stack.addresses:
        return None
    following, return_address = stack.word(address), stack.word(address + stack.cpu.word)
    if following is None or return_address is None:
        return None
    return Record(address, following, return_address)


def _register(stack: Stack, *, is_thumb: bool) -> str:
    is_r7 = stack.process.arch == "arm" and (is_thumb or stack.process.is_apple)
    return "r7" if is_r7 else stack.cpu.fp
