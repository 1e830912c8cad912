"""Finding a frame's caller by searching the stack for a return address.

Most return addresses on a stack are stale. One is accepted if its call leads to the frame, or if
its call may do so and CFI then unwinds from it through callers that all fit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from symbols.unwind.calls import Calls, Link
from symbols.unwind.cfi import step_by_cfi
from symbols.unwind.frame_pointers import keeps_records
from symbols.unwind.process import Trust
from symbols.unwind.stack import Stack, StackFrame

MAX_SCANNED_BYTES = 16 * 1024
MAX_CHECKED_CALLERS = 24


class Ending(Enum):
    #: At the thread's first frame, in code that has no CFI, or after enough callers.
    SOUND = auto()
    #: At something that is no address in any module.
    LOST = auto()
    REFUTED = auto()


@dataclass(slots=True)
class Candidate:
    #: The frame that the scan found, then the callers that CFI gives it.
    chain: list[StackFrame]
    is_proven: bool
    #: The chain ends in the module that the scan started from, whose frames may have overwritten
    #: a stale chain's end.
    is_doubtful: bool = False

    @property
    def rank(self) -> tuple[bool, int]:
        return self.is_proven, len(self.chain)

    def rules_out(self, slot: int) -> bool:
        """Tell whether no rival can lie at this place, further up the stack."""
        if self.is_proven or len(self.chain) < 2:
            return True
        is_own_frame = slot < self.chain[1].sp
        return not (is_own_frame or (self.is_doubtful and slot >= self.chain[-1].sp))


def by_scan(
    stack: Stack, calls: Calls, callee: StackFrame, recorded: StackFrame | None
) -> StackFrame | None:
    """Search up from the callee, as far as the frame that the next frame record gives."""
    end = recorded.sp - 2 * stack.cpu.word if recorded else stack.addresses.stop
    # A record that may well be the callee's own is overruled only by proof.
    needs_proof = bool(
        recorded and keeps_records(stack) and calls.link(recorded, callee) is not Link.REFUTED
    )
    best: Candidate | None = None
    for frame in _return_addresses(stack, callee, end):
        if best and best.rules_out(frame.sp):
            if best.is_doubtful:
                continue
            break
        link = calls.link(frame, callee, is_adjacent=False)
        if link is Link.REFUTED:
            continue
        if link is Link.PROVEN or (recorded and calls.link(recorded, frame) is Link.PROVEN):
            candidate = _proven(stack, calls, frame)
        elif needs_proof and not _is_leaf_call(stack, callee, frame):
            continue
        else:
            candidate = _confirmed(stack, calls, callee, frame)
        if candidate and (best is None or candidate.rank > best.rank):
            best = candidate
    return best.chain[0] if best else None


def _return_addresses(stack: Stack, callee: StackFrame, end: int) -> Iterator[StackFrame]:
    """Yield a frame for each word that points into the code of a stored build."""
    cpu = stack.cpu
    start = max(callee.sp, stack.addresses.start)
    start += -start % cpu.word
    registers, pointers = stack.callee_saved(callee), list(callee.saved_pointers)
    follows_pointer = False
    for slot in range(start, min(end, start + MAX_SCANNED_BYTES), cpu.word):
        word = stack.word(slot) or 0
        is_pointer = slot < word < stack.addresses.stop
        if is_pointer:
            pointers.append(word)
        elif (frame := stack.caller(word, Trust.SCAN, slot + cpu.word, registers)) and frame.image:
            stack.code.spend(len(pointers) // 8)
            frame.slack = cpu.slack
            frame.saved_pointers = tuple(pointer for pointer in pointers if pointer > slot)
            if follows_pointer and stack.process.arch == "arm64":  # The two are a frame record.
                frame.registers = {**registers, cpu.fp: pointers[-1]}
            yield frame
        follows_pointer = is_pointer


def _is_leaf_call(stack: Stack, callee: StackFrame, frame: StackFrame) -> bool:
    """On x86, a function that has pushed nothing has its return address on top of the stack."""
    return callee.is_top and not stack.cpu.lr and frame.sp == callee.sp + stack.cpu.word


def _proven(stack: Stack, calls: Calls, frame: StackFrame) -> Candidate | None:
    """Its callers may be lost, as on a smashed stack, but none may be refuted."""
    chain, ending = _unwound(stack, calls, frame)
    if ending is Ending.REFUTED:
        return None
    return Candidate(chain, is_proven=True)


def _confirmed(
    stack: Stack, calls: Calls, callee: StackFrame, frame: StackFrame
) -> Candidate | None:
    is_after_call, is_leaf_call = calls.is_after_call(frame), _is_leaf_call(stack, callee, frame)
    if not frame.rules():
        return Candidate([frame], is_proven=False) if is_leaf_call and is_after_call else None
    chain, ending = _unwound(stack, calls, frame)
    if ending is not Ending.SOUND or (not is_after_call and _is_function_start(frame)):
        return None
    is_doubtful = len(chain) > 1 and chain[-1].module == callee.module and not is_leaf_call
    if is_doubtful and len(chain) == 2:
        return None
    return Candidate(chain, is_proven=False, is_doubtful=is_doubtful)


def _unwound(stack: Stack, calls: Calls, frame: StackFrame) -> tuple[list[StackFrame], Ending]:
    """Follow CFI for as long as it gives callers that fit."""
    chain = [frame]
    while len(chain) <= MAX_CHECKED_CALLERS:
        step = step_by_cfi(stack, calls, chain[-1])
        if step is None or step.is_end:
            break
        if step.caller is None:
            return chain, Ending.LOST
        if calls.link(step.caller, chain[-1]) is Link.REFUTED:
            return chain, Ending.REFUTED
        if calls.is_after_call(step.caller) is None and _is_function_start(step.caller):
            return chain, Ending.REFUTED
        chain.append(step.caller)
    return chain, Ending.SOUND


def _is_function_start(frame: StackFrame) -> bool:
    """Without the code, all that can be ruled out is a pointer to a function."""
    address = frame.instruction + 1
    function = frame.image and frame.image.function_at(address)
    return bool(function and function.start == address)
