"""Finding a frame's caller by searching the stack for a return address.

Most return addresses on a stack are stale. One is accepted if its call leads to the frame, or if
its call may do so and CFI then unwinds from it through callers that all fit. Where several pass
that test, only the callers that they share are sure.
"""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto

from symbols.unwind.calls import Calls, Link
from symbols.unwind.cfi import step_by_cfi
from symbols.unwind.frame_pointers import keeps_records
from symbols.unwind.process import Trust
from symbols.unwind.rules import RETURN_ADDRESS, Rules
from symbols.unwind.stack import Stack, StackFrame

MAX_SCANNED_BYTES = 16 * 1024
#: Only so far above a candidate is another one its rival.
MAX_RIVAL_BYTES = 4096
MAX_CHECKED_CALLERS = 24
#: What a function such as memcpy keeps on the stack, with its return address.
LEAF_BYTES = {"x86": 16, "x86_64": 8}

#: A frame that the scan found, then the callers that CFI gives it.
Chain = list[StackFrame]


class Ending(Enum):
    #: At the thread's first frame, in code that has no CFI, or after enough callers.
    SOUND = auto()
    #: At something that is no address in any module.
    LOST = auto()
    REFUTED = auto()


def by_scan(
    stack: Stack, calls: Calls, callee: StackFrame, recorded: StackFrame | None
) -> StackFrame | None:
    """Search up from the callee, as far as the frame that the next frame record gives."""
    end = recorded.sp - 2 * stack.cpu.word if recorded else stack.addresses.stop
    needs_proof = recorded and _may_be_own_record(stack, calls, callee, recorded)
    chains: list[Chain] = []
    for frame in _return_addresses(stack, callee, end):
        if chains and frame.sp > chains[0][0].sp + MAX_RIVAL_BYTES:
            break
        if any(_is_in(chain, frame) for chain in chains):
            continue
        link = calls.link(frame, callee, is_adjacent=False)
        if link is Link.REFUTED:
            continue
        if _is_sure(stack, calls, callee, frame, link):
            return frame
        if recorded and not frame.rules() and calls.link(recorded, frame) is Link.PROVEN:
            chains.append([frame, recorded])
        elif not needs_proof and (chain := _confirmed(stack, calls, callee, frame)):
            chains = _with_chain(chains, chain, callee)
    return _first_shared(chains)


def _may_be_own_record(
    stack: Stack, calls: Calls, callee: StackFrame, recorded: StackFrame
) -> bool:
    """CFI would have found the record of a function that has both."""
    if not keeps_records(stack) or callee.rules():
        return False
    return calls.link(recorded, callee) is not Link.REFUTED


def _return_addresses(stack: Stack, callee: StackFrame, end: int) -> Iterator[StackFrame]:
    """Yield a frame for each word that points into the code of a stored build."""
    cpu = stack.cpu
    start = max(_lowest_slot(stack, callee), stack.addresses.start)
    start += -start % cpu.word
    registers, last_word = stack.callee_saved(callee), 0
    for slot in range(start, min(end, start + MAX_SCANNED_BYTES), cpu.word):
        word = stack.word(slot) or 0
        frame = stack.caller(word, Trust.SCAN, slot + cpu.word, registers, cpu.slack)
        if frame and frame.image:
            if stack.process.arch == "arm64" and slot < last_word < stack.addresses.stop:
                frame.registers = {**registers, cpu.fp: last_word}  # The two are a frame record.
            else:
                frame.has_stale_pointer = not callee.is_top or slot > callee.sp
            yield frame
        last_word = word


def _lowest_slot(stack: Stack, callee: StackFrame) -> int:
    """CFI that failed only for want of the exact stack pointer still tells the frame's size."""
    rules = callee.rules() if callee.slack else None
    slot = Rules(stack, rules).slot_of(RETURN_ADDRESS, callee.sp) if rules else None
    return max(slot or 0, callee.sp)


def _is_on_top(stack: Stack, callee: StackFrame, frame: StackFrame) -> bool:
    """On x86, nothing stale lies between a leaf function's pushes and its return address."""
    return callee.is_top and frame.sp - callee.sp <= LEAF_BYTES.get(stack.process.arch, 0)


def _is_sure(stack: Stack, calls: Calls, callee: StackFrame, frame: StackFrame, link: Link) -> bool:
    """Tell whether a frame needs no comparing with rivals."""
    if not calls.is_after_call(frame):
        # Without the code, a call that ends its function is known not to return.
        is_abort = (
            stack.process.is_abort and frame.module != callee.module and _ends_function(frame)
        )
        if not (is_abort or _is_on_top(stack, callee, frame)):
            return False
        chain, ending = _unwound(stack, calls, frame)
        return ending is Ending.SOUND and len(chain) > 2
    if link is not Link.PROVEN and not _is_on_top(stack, callee, frame):
        return False
    _, ending = _unwound(stack, calls, frame)
    return ending is not Ending.REFUTED  # Its callers may be lost, as on a smashed stack.


def _confirmed(stack: Stack, calls: Calls, callee: StackFrame, frame: StackFrame) -> Chain | None:
    if not frame.rules() or (not calls.is_after_call(frame) and _is_function_start(frame)):
        return None
    chain, ending = _unwound(stack, calls, frame)
    if ending is not Ending.SOUND or (len(chain) == 2 and _ends_among_callees(chain, callee)):
        return None
    if any(_share_a_function(each, callee) for each in chain):
        return None  # The callee made these calls itself, earlier.
    last = chain[-1]
    # Where the callee's library has no CFI, a call that it made earlier cannot be refuted.
    is_unchecked = last.module == callee.module and not last.rules()
    return None if is_unchecked and calls.link(last, chain[-2]) is Link.PROVEN else chain


def _ends_among_callees(chain: Chain, callee: StackFrame) -> bool:
    """A stale chain runs into the frames that have overwritten it, and seems called by them."""
    if len(chain) == 1 or chain[-1].image:
        return False
    is_in_vdso = callee.module is None or "/" not in callee.module.path
    return is_in_vdso or chain[-1].module == callee.module


def _with_chain(chains: list[Chain], new: Chain, callee: StackFrame) -> list[Chain]:
    """Add a chain, and drop the weak ones that end below it."""
    if chains and len(new) == 1:  # It is the thread's first frame, which every chain is under.
        return chains
    kept = []
    for chain in chains:
        is_weak = _ends_among_callees(chain, callee) or (len(chain) == 2 and not chain[-1].image)
        if not is_weak or chain[-1].sp >= new[0].sp:
            kept.append(chain)
    return [*kept, new]


def _first_shared(chains: list[Chain]) -> StackFrame | None:
    chains = [each for each in chains if not any(_ends_inside(each, other) for other in chains)]
    if not chains:
        return None
    first, *others = chains
    rivals = [chain for chain in others if chain[0].sp < first[-1].sp]
    for frame in first:
        if all(_is_in(rival, frame) for rival in rivals):
            return replace(frame, trust=Trust.SCAN) if frame.image else None
    return None


def _ends_inside(chain: Chain, other: Chain) -> bool:
    """A chain whose last frame cannot be checked loses to one that goes on past it."""
    last = chain[-1]
    goes_on = any(frame.image and frame.sp > last.sp for frame in other)
    return not last.image and other[0].sp < last.sp and goes_on and not _is_in(other, last)


def _is_in(chain: Chain, frame: StackFrame) -> bool:
    return any(
        each.address == frame.address and 0 <= each.sp - frame.sp <= frame.slack for each in chain
    )


def _unwound(stack: Stack, calls: Calls, frame: StackFrame) -> tuple[Chain, Ending]:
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


def _ends_function(frame: StackFrame) -> bool:
    """CFI describes a function up to its last instruction, and not the padding after it."""
    if not (frame.image and frame.rules()):
        return False
    return _is_function_start(frame) or not frame.image.unwind_rules(frame.instruction + 1)


def _share_a_function(frame: StackFrame, other: StackFrame) -> bool:
    if not frame.image or frame.module != other.module:
        return False
    function = frame.image.function_at(frame.instruction)
    return bool(function and function.start <= other.instruction < function.end)
