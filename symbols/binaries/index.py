"""The index of one file: all that resolution needs of it, in a form that is read in place.

After a preamble and a JSON header come these sections, each aligned to 8 bytes:

    starts, ends, flags   one entry for each function, in order of address
    name_ends, names      the functions' names, aliases separated by NUL
    page_order            the functions' positions, ordered by their offset in a page
    lines                 the DWARF table
    unwind                the call frame information
    linkage               the names of an ELF file's PLT stubs and exports
    keys                  what recognises each arm64 function in another build
    hints                 what the strings and vtables of unnamed arm64 functions reveal
    code0, code1, ...     the machine code of each span
    mapping               the classes of an R8 mapping, which has nothing else
"""

import json
import mmap
import struct
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from symbols.binaries import file_table, name_search
from symbols.binaries.contents import Identity, Span
from symbols.binaries.dwarf import Lines, OutdatedError, SourceLine
from symbols.binaries.function_table import Function
from symbols.binaries.hint_table import Hint, HintTable
from symbols.binaries.key_table import KeyTable
from symbols.binaries.linkage import Linkage
from symbols.binaries.mapping_table import MappingTable
from symbols.binaries.unwind_table import UnwindTable

#: Raise it by two when the layout, or what the indexer finds in a binary, changes.
VERSION = 3
#: Of an index whose code is yet to be scanned, so that caches drop it for the complete one.
UNSCANNED_VERSION = VERSION - 1
#: An index back to this version still names frames. Raise it only if that can no longer be.
OLDEST_READABLE = 1
MAGIC = b"CRASHIDX"
#: The magic, the version and the length of the header.
PREAMBLE = struct.Struct("<8sII")
SMALLEST_PAGE = 4096
SIZED, ARM_MODE = 1, 2
ADDRESS_SPACE = 1 << 64


@dataclass(frozen=True, slots=True, order=True)
class Capabilities:
    """What a file holds. A richer file compares as greater."""

    has_lines: bool
    has_symbols: bool
    has_code: bool
    has_unwind_data: bool = False


def write(
    path: Path,
    identity: Identity,
    capabilities: Capabilities,
    functions: Iterable[Function],
    spans: list[Span],
    binary: memoryview,
    tables: dict[str, bytes],
) -> None:
    sections = _function_sections(functions)
    for name, table in tables.items():
        sections[name] = memoryview(table)
    for number, span in enumerate(spans):
        if span.offset is not None:
            sections[f"code{number}"] = binary[span.offset : span.offset + span.size]
    description = {
        "identity": asdict(identity),
        "offers": asdict(capabilities),
        "spans": [(span.address, span.address + span.size) for span in spans],
    }
    can_be_scanned = identity.arch == "arm64" and capabilities.has_code
    _write_sections(path, UNSCANNED_VERSION if can_be_scanned else VERSION, description, sections)


def add_scan(path: Path, tables: dict[str, bytes]) -> None:
    """Complete an index with what a scan found. It stays usable if the process dies meanwhile."""
    _, header, sections = _read_sections(path)
    for name, table in tables.items():
        sections[name] = memoryview(table)
    longer = Path(f"{path}.longer")
    _write_sections(longer, VERSION, header, sections)
    longer.replace(path)


def _write_sections(
    path: Path, version: int, description: dict[str, Any], sections: dict[str, memoryview]
) -> None:
    layout, position = {}, 0
    for name, section in sections.items():
        layout[name] = (position, section.nbytes)
        position += section.nbytes + _padding(section.nbytes)
    header = json.dumps(description | {"sections": layout, "length": position}).encode()
    header += b" " * _padding(len(header))
    with path.open("wb") as file:
        file.write(PREAMBLE.pack(MAGIC, version, len(header)) + header)
        for section in sections.values():
            file.write(section)
            file.write(bytes(_padding(section.nbytes)))


def _read_sections(path: Path) -> tuple[int, dict[str, Any], dict[str, memoryview]]:
    """Return the version, the header and the sections."""
    try:
        with path.open("rb") as file:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        magic, version, header_length = PREAMBLE.unpack_from(data)
        if magic != MAGIC or not OLDEST_READABLE <= version <= VERSION:
            raise OutdatedError(f"{path.name} is not an index of version {VERSION}.")
        header = json.loads(bytes(data[PREAMBLE.size :][:header_length]))
    except (ValueError, struct.error) as error:
        raise OutdatedError(f"{path.name} is damaged.") from error
    body = data[PREAMBLE.size + header_length :]
    if len(body) != header["length"]:
        raise OutdatedError(f"{path.name} is not whole.")
    sections = {name: body[at : at + size] for name, (at, size) in header["sections"].items()}
    return version, header, sections


def _function_sections(functions: Iterable[Function]) -> dict[str, memoryview]:
    starts, ends, name_ends = array("Q"), array("Q"), array("Q", [0])
    flags, names = bytearray(), bytearray()
    for function in functions:
        starts.append(function.start)
        ends.append(function.end)
        sized = SIZED if function.is_sized else 0
        arm_mode = ARM_MODE if function.is_arm_mode else 0
        flags.append(sized | arm_mode)
        names += "\0".join(function.names).encode()
        name_ends.append(len(names))
    order = array("I", sorted(range(len(starts)), key=lambda at: starts[at] % SMALLEST_PAGE))
    return {
        "starts": memoryview(starts),
        "ends": memoryview(ends),
        "flags": memoryview(flags),
        "name_ends": memoryview(name_ends),
        "names": memoryview(names),
        "page_order": memoryview(order),
    }


def _padding(length: int) -> int:
    return -length % 8


def _shifted(addresses: memoryview, shift: int) -> memoryview:
    return memoryview(array("Q", ((address + shift) % ADDRESS_SPACE for address in addresses)))


class Index:
    """An index, mapped into memory. Every address is a virtual address in the binary."""

    def __init__(self, path: Path) -> None:
        """Raise OutdatedError for a file whose version cannot be read, or that is not whole."""
        version, header, sections = _read_sections(path)
        self.version: int = version
        self.identity = Identity(**header["identity"])
        self.capabilities = Capabilities(**header["offers"])
        self._spans: list[tuple[int, int, memoryview | None]] = [
            (start, end, sections.get(f"code{number}"))
            for number, (start, end) in enumerate(header["spans"])
        ]
        self._starts = sections["starts"].cast("Q")
        self._ends = sections["ends"].cast("Q")
        self._flags = sections["flags"]
        self._name_ends = sections["name_ends"].cast("Q")
        self._names = sections["names"]
        self._page_order = sections["page_order"].cast("I")
        self._line_table = sections.get("lines", memoryview(b""))
        self._lines = Lines(sections["lines"]) if sections.get("lines") else None
        self.has_unwind_data = bool(sections.get("unwind"))
        self._unwind = UnwindTable(sections["unwind"]) if self.has_unwind_data else None
        self.linkage = Linkage(sections["linkage"]) if sections.get("linkage") else None
        self.key_table = KeyTable(sections["keys"]) if sections.get("keys") else None
        self._hints = HintTable(sections["hints"]) if "hints" in sections else None
        self.mapping = MappingTable(sections["mapping"]) if "mapping" in sections else None

    def based_at(self, base: int) -> Self:
        """Move a symbol file's addresses, which count from the image's base, to a binary's."""
        shift = base - self.identity.base
        if not shift:
            return self
        moved = copy(self)
        moved.identity = replace(self.identity, base=base)
        moved._spans = [(start + shift, end + shift, code) for start, end, code in self._spans]
        moved._starts = _shifted(self._starts, shift)
        moved._ends = _shifted(self._ends, shift)
        return moved

    def functions(self) -> Iterator[Function]:
        return map(self._function, range(len(self._starts)))

    def function_at(self, address: int) -> Function | None:
        position = bisect_right(self._starts, address) - 1
        if position < 0 or address >= self._ends[position]:
            return None
        return self._function(position)

    def name_before(self, address: int) -> tuple[str, ...]:
        """Return the names that a tool which ignores function bounds would give an address."""
        name_end = self._name_ends[bisect_right(self._starts, address)]
        return self._function(bisect_left(self._name_ends, name_end) - 1).names if name_end else ()

    def symbols_with(self, word: str) -> Iterator[str]:
        """Yield mangled names, among them those of all functions with this unqualified name."""
        yield from name_search.in_function_table(self._names, self._name_ends, word)
        yield from name_search.in_line_table(self._line_table, word)

    def starts_like(self, address: int, page_size: int) -> Iterator[int]:
        """Yield the function starts that lie a whole number of pages away from an address."""

        def in_page(position: int) -> int:
            return self._starts[position] % SMALLEST_PAGE

        first = bisect_left(self._page_order, address % SMALLEST_PAGE, key=in_page)
        last = bisect_right(self._page_order, address % SMALLEST_PAGE, key=in_page)
        starts = (self._starts[position] for position in self._page_order[first:last])
        return (start for start in starts if (address - start) % page_size == 0)

    def lines_at(self, address: int) -> list[SourceLine]:
        if self._lines is None or not self.is_code(address) or address < self.identity.base:
            return []
        return self._lines.at(address - self.identity.base)

    def source_paths(self) -> list[str]:
        files = file_table.files_in(self._line_table) if self._lines else []
        return sorted({file.path for file in files})

    def hints_at(self, address: int) -> list[Hint]:
        function = self.function_at(address)
        return self._hints.of_function(function.start) if self._hints and function else []

    def unwind_rules(self, address: int) -> dict[str, str] | None:
        return self._unwind.at(address - self.identity.base) if self._unwind else None

    @property
    def code_bytes(self) -> int:
        return sum(len(code) for _, _, code in self._spans if code is not None)

    def is_code(self, address: int) -> bool:
        return any(start <= address < end for start, end, _ in self._spans)

    def code(self, address: int, length: int) -> bytes:
        """Return up to `length` bytes of machine code."""
        for start, end, code in self._spans:
            if code is not None and start <= address < end:
                return bytes(code[address - start :][:length])
        return b""

    def _function(self, position: int) -> Function:
        names = self._names[self._name_ends[position] : self._name_ends[position + 1]]
        flags = self._flags[position]
        return Function(
            self._starts[position],
            self._ends[position],
            tuple(str(names, "utf-8").split("\0")) if names else (),
            bool(flags & SIZED),
            bool(flags & ARM_MODE),
        )
