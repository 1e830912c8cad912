"""An ELF or Mach-O file as its own code sees it: data and other libraries, by address."""

import mmap
import re
from bisect import bisect_right
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from lief import ELF, MachO

from symbols.base.text import storable
from symbols.binaries import elf, macho
from symbols.binaries.indexer import plt

#: `model.cc\0`. Fewer characters are too often a number that happens to be printable.
C_STRING = re.compile(rb"(?P<text>[\t\n\r -~]{3,2000})\0")


class Segment(NamedTuple):
    address: int
    #: Of the part that is in the file.
    size: int
    offset: int


class Program:
    def __init__(self, path: Path, segments: list[Segment], linked_names: dict[int, str]) -> None:
        with path.open("rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._segments = sorted(segment for segment in segments if segment.size)
        #: The mangled names that stripping leaves: of the stubs that call imports, and of exports.
        self.linked_names = linked_names

    def string_at(self, address: int) -> str | None:
        offset = self._offset_of(address)
        found = None if offset is None else C_STRING.match(self._data, offset)
        return found["text"].decode() if found else None

    def word_at(self, address: int) -> int:
        """Read 64 bits. What the file does not hold is zero, as in memory."""
        offset = self._offset_of(address)
        return 0 if offset is None else int.from_bytes(self._data[offset : offset + 8], "little")

    def _offset_of(self, address: int) -> int | None:
        position = bisect_right(self._segments, address, key=attrgetter("address")) - 1
        if position < 0:
            return None
        segment = self._segments[position]
        distance = address - segment.address
        return segment.offset + distance if distance < segment.size else None


def load(path: Path, file_format: str) -> Program:
    return _load_elf(path) if file_format == "elf" else _load_macho(path)


def _load_elf(path: Path) -> Program:
    binary = elf.parse(path, symbols=True)
    segments = [
        Segment(segment.virtual_address, segment.physical_size, segment.file_offset)
        for segment in binary.segments
        if segment.type == ELF.Segment.TYPE.LOAD
    ]
    names: list[str] = []
    exports: list[tuple[int, str]] = []
    for symbol in binary.dynamic_symbols:
        names.append(storable(symbol.name))
        if symbol.shndx and symbol.type in elf.FUNCTIONS:
            exports.append((symbol.value, names[-1]))
    return Program(path, segments, _first_aliases(exports) | plt.stubs(binary, names))


def _load_macho(path: Path) -> Program:
    with macho.parsed(path) as binary:
        segments = [Segment(s.virtual_address, s.file_size, s.file_offset) for s in binary.segments]
        exports = [(address, name) for name, address in macho_exports(binary).items()]
        return Program(path, segments, _first_aliases(exports) | _macho_stubs(binary))


def macho_exports(binary: MachO.Binary) -> dict[str, int]:
    exports = {}
    for symbol in binary.exported_symbols:
        if export := symbol.export_info:
            exports[c_name(symbol)] = binary.imagebase + export.address
    return exports


def _first_aliases(exports: list[tuple[int, str]]) -> dict[int, str]:
    """Choose among the names of one address alike in every build."""
    return dict(sorted(exports, reverse=True))


def _macho_stubs(binary: MachO.Binary) -> dict[int, str]:
    """A section's stubs stand for a run of the indirect symbol table."""
    table = binary.dynamic_symbol_command
    names = [c_name(symbol) for symbol in table.indirect_symbols] if table else []
    stubs: dict[int, str] = {}
    for section in binary.sections:
        first, stub_size = section.reserved1, section.reserved2
        if section.type == MachO.Section.TYPE.SYMBOL_STUBS and stub_size:
            end = section.virtual_address + section.size
            addresses = range(section.virtual_address, end, stub_size)
            stubs.update(zip(addresses, names[first:], strict=False))
    return stubs


def c_name(symbol: MachO.Symbol) -> str:
    return storable(symbol.name).removeprefix("_")
