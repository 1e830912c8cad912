"""The unwind tables of 32-bit ARM (.ARM.exidx), as Breakpad's CFI. symbolic does not read them.

They are all that a stripped library for that CPU has. ARM's exception handling ABI defines them:
for each function, a few bytes of instructions that pop its frame off a virtual stack pointer.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from lief import ELF

from symbols.binaries import elf
from symbols.binaries.contents import function_start

ENTRY = struct.Struct("<II")
CANNOT_UNWIND, COMPACT = 1, 0x80000000
FINISH = 0xB0
SP, LR, PC = 13, 14, 15


class UnusableError(Exception):
    """An entry refuses to unwind, is damaged, or does what CFI rules cannot express."""


@dataclass(slots=True)
class Unwinding:
    """The virtual stack pointer is `base` plus `offset`."""

    base: str = "sp"
    offset: int = 0
    #: The offset at which each register was popped.
    popped: dict[int, int] = field(default_factory=dict)

    def pop(self, mask: int) -> None:
        if not mask or mask >> SP & 1:
            raise UnusableError
        for register in range(16):
            if mask >> register & 1:
                self.popped[register] = self.offset
                self.offset += 4

    def rules(self) -> str:
        slots = {number: f".cfa {at - self.offset} + ^" for number, at in self.popped.items()}
        rules = f".cfa: {self.base} {self.offset} + .ra: {slots.get(PC) or slots.get(LR, 'lr')}"
        return rules + "".join(f" r{n}: {slot}" for n, slot in slots.items() if n < SP)


def cfi_lines(path: Path) -> list[bytes]:
    binary = elf.parse(path, symbols=False)
    table = binary.get_section(".ARM.exidx")
    if not table or table.type != ELF.Section.TYPE.ARM_EXIDX or table.size % ENTRY.size:
        return []
    entries = []
    for position, (function, content) in enumerate(ENTRY.iter_unpack(table.content)):
        place = table.virtual_address + position * ENTRY.size
        entries.append((function_start(_relative(place, function), True), place + 4, content))
    base, lines = elf.base_of(binary), []
    # Linkers end the table with an entry for the end of the code.
    for (start, place, content), (end, _, _) in pairwise(entries):
        try:
            rules = _run(iter(_instructions(binary, place, content))).rules()
        except (UnusableError, StopIteration):
            continue
        if base <= start < end:
            lines.append(f"STACK CFI INIT {start - base:x} {end - start:x} {rules}".encode())
    return lines


def _relative(place: int, word: int) -> int:
    """Follow a signed offset of 31 bits."""
    return place + (word & 0x3FFFFFFF) - (word & 0x40000000)


def _instructions(binary: ELF.Binary, place: int, word: int) -> bytes:
    """Up to three are in the entry itself. Longer runs are in .ARM.extab, which it points at."""
    if word == CANNOT_UNWIND:
        raise UnusableError
    if word & COMPACT:
        return word.to_bytes(4)[1:]
    address = _relative(place, word)
    first = _words(binary, address, 1)
    if first[0] == COMPACT >> 24:
        return first[1:]
    if first[0] & COMPACT >> 24:
        return first[2:] + _words(binary, address + 4, first[1])
    second = _words(binary, address + 4, 1)  # The first points at C++'s personality routine.
    return second[1:] + _words(binary, address + 8, second[0])


def _words(binary: ELF.Binary, address: int, count: int) -> bytes:
    """Read words, each with its most significant byte first."""
    content = binary.get_content_from_virtual_address(address, 4 * count) if address > 0 else b""
    if len(content) != 4 * count:
        raise UnusableError
    return struct.pack(f">{count}I", *struct.unpack(f"<{count}I", content))


def _run(instructions: Iterator[int]) -> Unwinding:
    state = Unwinding()
    for code in instructions:
        if code == FINISH:
            break
        if code < 0x80:
            state.offset += ((code & 0x3F) * 4 + 4) * (-1 if code & 0x40 else 1)
        elif code < 0x90:
            state.pop((code & 0xF) << 12 | next(instructions) << 4)
        elif code < 0x90 + SP and not state.popped:
            state.base, state.offset = f"r{code & 0xF}", 0
        elif 0xA0 <= code < 0xB0:
            state.pop(((2 << (code & 7)) - 1) << 4 | (1 << LR if code & 8 else 0))
        elif code == 0xB1:
            state.pop(next(instructions))
        else:
            state.offset += _skipped_bytes(code, instructions)
    return state


def _skipped_bytes(code: int, instructions: Iterator[int]) -> int:
    """Measure a large frame, or saved floating-point registers."""
    if code == 0xB2:
        words, shift = 0, 0
        while (byte := next(instructions)) & 0x80:
            words, shift = words | (byte & 0x7F) << shift, shift + 7
        return 0x204 + 4 * (words | byte << shift)
    if code in (0xB3, 0xC8, 0xC9):
        return 8 * ((next(instructions) & 0xF) + 1) + (4 if code == 0xB3 else 0)
    if code & 0xF8 in (0xB8, 0xD0):
        return 8 * ((code & 7) + 1) + (4 if code & 0xF8 == 0xB8 else 0)
    raise UnusableError
