"""Copying an ELF file without two things that make symbolic give wrong lines.

Symbols. symbolic mixes them into its table, where the odd address of a Thumb function hides the
first rows of its DWARF. Names come from LIEF, so the copy has none.

Discarded functions. A linker leaves their line sequences in place, at address 0. symbolic then
takes the first sequence that covers an address, which for a low one may be a dead one. Worse,
GCC's assembler sets the address again inside some sequences. symbolic's DWARF reader takes that
step back to 0 for a tombstone, skips the end of the sequence and joins it to the next, and the
joined sequence hides every function in between. The copy marks dead sequences as DWARF 6 does,
with the highest address, and they are skipped whole.
"""

import shutil
import struct
import zlib
from pathlib import Path
from typing import IO, NamedTuple

from lief import ELF

from symbols.binaries import elf

SYMBOL_TABLES = (ELF.Section.TYPE.SYMTAB, ELF.Section.TYPE.DYNSYM)
SHF_COMPRESSED = 0x800
ELFCOMPRESS_ZLIB = 1
DWARF64 = 0xFFFFFFFF


class Layout(NamedTuple):
    address_size: int
    #: A section header's flags, address, offset and size, which follow its name and type.
    section: struct.Struct
    #: The header of a compressed section, which starts with the method.
    compression: struct.Struct


LAYOUTS = {
    ELF.Header.CLASS.ELF32: Layout(4, struct.Struct("<4I"), struct.Struct("<I8x")),
    ELF.Header.CLASS.ELF64: Layout(8, struct.Struct("<4Q"), struct.Struct("<I20x")),
}


def copy_for_symbolic(source: Path, target: Path) -> None:
    shutil.copyfile(source, target)
    binary = elf.parse(source, symbols=False)
    header = binary.header
    layout = LAYOUTS[header.identity_class]
    with target.open("r+b") as file:
        for number, section in enumerate(binary.sections):
            if section.type in SYMBOL_TABLES:
                file.seek(section.offset)
                file.write(bytes(section.size))
            elif section.name == ".debug_line" and (table := read_section(file, section, layout)):
                _mark_dead_sequences(table, layout.address_size)
                offset = file.seek(0, 2)
                file.write(table)
                file.seek(header.section_header_offset + number * header.section_header_size + 8)
                flags = section.flags & ~SHF_COMPRESSED
                file.write(layout.section.pack(flags, 0, offset, len(table)))


def read_section(file: IO[bytes], section: ELF.Section, layout: Layout) -> bytearray | None:
    """Return a section's plain bytes, unless it is compressed by a method that Python lacks."""
    file.seek(section.offset)
    data = file.read(section.size)
    if not section.flags & SHF_COMPRESSED:
        return bytearray(data)
    if layout.compression.unpack_from(data) != (ELFCOMPRESS_ZLIB,):
        return None
    return bytearray(zlib.decompress(data[layout.compression.size :]))


def _mark_dead_sequences(table: bytearray, address_size: int) -> None:
    """Rewrite each DW_LNE_set_address to 0 in the line programs, leaving their headers alone."""
    set_address = bytes([0, 1 + address_size, 2])
    dead, marked = set_address + bytes(address_size), set_address + b"\xff" * address_size
    position = 0
    while position + 4 < len(table):
        (length,) = struct.unpack_from("<I", table, position)
        if length in (0, DWARF64):
            return
        (version,) = struct.unpack_from("<H", table, position + 4)
        header = position + (8 if version >= 5 else 6)
        (header_length,) = struct.unpack_from("<I", table, header)
        program = slice(header + 4 + header_length, position + 4 + length)
        table[program] = table[program].replace(dead, marked)
        position = program.stop
