"""A function's instructions, less whatever changes when only the code around it does."""

from typing import NamedTuple

from symbols.binaries.indexer.code_scan.registers import writes_register

NOP = 0xD503201F
#: Stands for `adr`, and for the `add` that completes an `adrp`. A linker may choose either.
TAKE_ADDRESS = 0x10000000
#: The bits of a 12-bit offset, and of a 16-bit constant.
OFFSET, CONSTANT = 0xFFF << 10, 0xFFFF << 5
#: The frame pointer and the stack pointer.
STACK_REGISTERS = (29, 31)

# The highest bytes of each kind of instruction.
ADR = frozenset({0x10, 0x30, 0x50, 0x70})
ADRP = frozenset({0x90, 0xB0, 0xD0, 0xF0})
#: `b` and `bl`
BRANCH = frozenset({0x14, 0x15, 0x16, 0x17, 0x94, 0x95, 0x96, 0x97})
LOAD_LITERAL = frozenset({0x18, 0x58, 0x98, 0x1C, 0x5C, 0x9C})
#: `movz`, `movn` and `movk` where bit 23 is set, and logical instructions elsewhere.
MOVE_WIDE = frozenset({0x12, 0x52, 0x72, 0x92, 0xD2, 0xF2})
#: `add Xd, Xn, #offset` and its `sub`
ADD, SUBTRACT = 0x91, 0xD1
#: Loads and stores at `[Xn, #offset]`.
ACCESS = frozenset({0x39, 0x79, 0xB9, 0xF9, 0x3D, 0x7D, 0xBD, 0xFD})


class MaskedCode(NamedTuple):
    instructions: list[int]
    #: Those that were masked, in order.
    constants: list[int]


def mask(instructions: memoryview) -> MaskedCode:
    """Blank out call targets, the addresses of data, and small constants such as line numbers."""
    kept, constants = [], []
    page_registers: set[int] = set()
    for position, instruction in enumerate(instructions):
        kind = instruction >> 24
        if kind in ADRP:
            page_registers.add(instruction & 31)
            continue
        word = _without_page_offset(instruction, page_registers) if page_registers else instruction
        if kind in BRANCH:
            distance = (word & 0x1FFFFFF) - (word & 0x2000000)
            if not 0 <= position + distance < len(instructions):
                word &= 0xFC000000
        elif kind in ADR:
            word = TAKE_ADDRESS | word & 31
        elif kind in LOAD_LITERAL:
            word &= 0xFF00001F
        elif kind in MOVE_WIDE and word & 1 << 23:
            constants.append(word & CONSTANT)
            word &= ~CONSTANT
        if word and word != NOP:  # Either may be padding.
            kept.append(word)
    return MaskedCode(kept, constants)


def _without_page_offset(word: int, page_registers: set[int]) -> int:
    """Mask what is added to a page's address, and forget a register that gets another value."""
    kind, target, base = word >> 24, word & 31, word >> 5 & 31
    is_in_page = base in page_registers
    if target in page_registers and writes_register(word):
        page_registers.remove(target)
    if is_in_page and kind == ADD:
        return TAKE_ADDRESS | target
    return word & ~OFFSET if is_in_page and kind in ACCESS else word


def kind_of(word: int) -> int:
    """Keep an instruction's operation and constant, without what another compiler would change.

    That is its registers, its place in the stack frame and how far it jumps.
    """
    is_access = word & 0x0A000000 == 0x08000000
    if word >> 5 & 31 in STACK_REGISTERS and (is_access or word >> 24 in (ADD, SUBTRACT)):
        return word & 0xFFC00000
    if word >> 24 == 0x54:  # `b.cond`, with its condition
        return word & 0xFF00000F
    if word & 0x1C000000 == 0x14000000:  # any other branch
        return word & (0xFC000000 if word >> 24 in BRANCH else 0xFE000000)
    if word & 0x0A000000 == 0x0A000000:  # arithmetic on three registers
        return word & 0xFFE0FC00
    if word & 0x3A000000 == 0x28000000:  # a load or store of a pair
        return word & 0xFFFF8000
    return word & 0xFFFFFC00
