"""Copying an arm64 ELF file without the CFI instruction that symbolic cannot read.

A function that signs its return address says so with DW_CFA_AARCH64_negate_ra_state. symbolic
stops there, and gives the rules of the function's entry for all of it. The copy has a no-op in
that place: a walk strips the signature from every return address anyway.
"""

import shutil
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lief import ELF

from symbols.binaries import elf, leb128

NEGATE_RA_STATE, NOP = 0x2D, 0x00
#: An entry's length, and what tells a function's entry from a common one.
ENTRY = struct.Struct("<II")
DWARF64 = 0xFFFFFFFF
#: The operands of each instruction: a size in bytes, a LEB128 number, or a block after its length.
OPERANDS = {
    **dict.fromkeys([0x00, 0x0A, 0x0B, NEGATE_RA_STATE], ""),
    0x02: "1",
    0x03: "2",
    0x04: "4",
    0x0F: "b",
    0x10: "nb",
    0x16: "nb",
    **dict.fromkeys([0x06, 0x07, 0x08, 0x0D, 0x0E, 0x13, 0x2E], "n"),
    **dict.fromkeys([0x05, 0x09, 0x0C, 0x11, 0x12, 0x14, 0x15], "nn"),
    **dict.fromkeys([*range(0x40, 0x80), *range(0xC0, 0x100)], ""),
    **dict.fromkeys(range(0x80, 0xC0), "n"),
}


class Layout(NamedTuple):
    common_entry_id: int
    #: The operands that precede the instructions in a function's entry.
    preamble: str


LAYOUTS = {".eh_frame": Layout(0, "44b"), ".debug_frame": Layout(0xFFFFFFFF, "88")}


@contextmanager
def readable_by_symbolic(source: Path, scratch: Path) -> Iterator[Path]:
    """Yield the file itself, or a repaired copy at `scratch`."""
    tables = _repaired_tables(source)
    if not tables:
        yield source
        return
    try:
        shutil.copyfile(source, scratch)
        with scratch.open("r+b") as file:
            for offset, table in tables.items():
                file.seek(offset)
                file.write(table)
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)


def _repaired_tables(path: Path) -> dict[int, bytearray]:
    """Return the sections that need repair, by their offset in the file."""
    binary = elf.parse(path, symbols=False)
    if binary.header.machine_type != ELF.ARCH.AARCH64:
        return {}
    tables = {}
    for section in binary.sections:
        if section.name in LAYOUTS and not section.has(ELF.Section.FLAGS.COMPRESSED):
            table = bytearray(section.content)
            _repair_table(table, LAYOUTS[section.name])
            if table != section.content:
                tables[section.offset] = table
    return tables


def _repair_table(table: bytearray, layout: Layout) -> None:
    start = 0
    while start + ENTRY.size <= len(table):
        length, entry_id = ENTRY.unpack_from(table, start)
        if length in (0, DWARF64):
            return
        end = min(start + 4 + length, len(table))
        if entry_id != layout.common_entry_id and table.find(NEGATE_RA_STATE, start, end) >= 0:
            _repair_instructions(table, _skip(table, start + ENTRY.size, layout.preamble), end)
        start = end


def _repair_instructions(table: bytearray, position: int, end: int) -> None:
    while position < end and table[position] in OPERANDS:
        if table[position] == NEGATE_RA_STATE:
            table[position] = NOP
        position = _skip(table, position + 1, OPERANDS[table[position]])


def _skip(table: bytearray, position: int, operands: str) -> int:
    for operand in operands:
        if operand.isdigit():
            position += int(operand)
        else:
            number, position = leb128.read(table, position)
            position += number if operand == "b" else 0
    return position
