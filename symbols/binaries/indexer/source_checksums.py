"""The MD5 sums that DWARF 5 may hold of source files, in the headers of its line programs."""

import struct
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from symbols.binaries import elf, leb128, macho, source_paths
from symbols.binaries.indexer import dwarf_repair

# What a field of a folder or a file says, and how it is written. See DWARF 5, section 6.2.4.
DW_LNCT_PATH, DW_LNCT_DIRECTORY_INDEX, DW_LNCT_MD5 = 1, 2, 5
DW_FORM_STRING, DW_FORM_UDATA = 0x08, 0x0F
#: The sections that DW_FORM_strp and DW_FORM_line_strp point into.
STRING_SECTIONS = {0x0E: "debug_str", 0x1F: "debug_line_str"}
#: The bytes of DW_FORM_data1, data2, data4, data8 and data16.
FIXED_SIZES = {0x0B: 1, 0x05: 2, 0x06: 4, 0x07: 8, 0x1E: 16}
SECTIONS = ("debug_line", *STRING_SECTIONS.values())
#: Of a line program: unit_length, version and, some fields later, opcode_base.
HEADER = struct.Struct("<IH11xB")

#: A folder or a file: its values, by their DW_LNCT code.
Entry = dict[int, bytes]


def of_elf(path: Path) -> dict[str, set[str]]:
    binary = elf.parse(path, symbols=False)
    layout = dwarf_repair.LAYOUTS[binary.header.identity_class]
    sections = {}
    with path.open("rb") as file:
        for name in SECTIONS:
            section = binary.get_section(f".{name}")
            if section is not None:
                sections[name] = bytes(dwarf_repair.read_section(file, section, layout) or b"")
    return _checksums(sections)


def of_macho(path: Path) -> dict[str, set[str]]:
    sections = {}
    with macho.parsed(path) as binary:
        for name in SECTIONS:
            section = binary.get_section(f"__{name}")
            if section is not None:
                sections[name] = bytes(section.content)
    return _checksums(sections)


def _checksums(sections: dict[str, bytes]) -> dict[str, set[str]]:
    """Return the sums by path. A header that was edited during the build has several."""
    found = defaultdict(set)
    table, position = sections.get("debug_line", b""), 0
    while position + HEADER.size <= len(table):
        length, version, opcode_base = HEADER.unpack_from(table, position)
        if version == 5:
            # The folders follow one byte for each standard opcode.
            reader = _Reader(sections, position + HEADER.size + opcode_base - 1)
            with suppress(LookupError, ValueError):  # A form that is not read costs only its sums.
                for path, checksum in _files(reader):
                    found[path].add(checksum)
        position += 4 + length
    return found


def _files(reader: "_Reader") -> list[tuple[str, str]]:
    """Return the path and the sum of each file that has one."""
    folders = [_name(entry) for entry in reader.entries()]
    files = []
    for entry in reader.entries():
        checksum = entry.get(DW_LNCT_MD5, b"")
        if any(checksum):  # Zeros stand for none.
            folder = folders[int.from_bytes(entry.get(DW_LNCT_DIRECTORY_INDEX, b""), "little")]
            # The first folder is the compilation directory.
            files.append((source_paths.join(folders[0], folder, _name(entry)), checksum.hex()))
    return files


def _name(entry: Entry) -> str:
    return entry[DW_LNCT_PATH].decode(errors="replace")


class _Reader:
    def __init__(self, sections: dict[str, bytes], position: int) -> None:
        self._sections = sections
        self._table = sections["debug_line"]
        self._position = position

    def entries(self) -> list[Entry]:
        """Read a list of folders or files, which starts with the kinds and forms of its fields."""
        field_count = self._take(1)[0]
        fields = [(self._number(), self._number()) for _ in range(field_count)]
        count = self._number()
        if count > len(self._table):
            raise ValueError("The list is damaged.")
        entries = []
        for _ in range(count):
            entries.append({kind: self._value(form) for kind, form in fields})
        return entries

    def _value(self, form: int) -> bytes:
        if form == DW_FORM_STRING:
            length = self._table.index(0, self._position) - self._position
            return self._take(length + 1)[:length]
        if form == DW_FORM_UDATA:
            return self._number().to_bytes(16, "little")
        if form in STRING_SECTIONS:
            strings = self._sections[STRING_SECTIONS[form]]
            start = int.from_bytes(self._take(4), "little")
            return strings[start : strings.index(0, start)]
        return self._take(FIXED_SIZES[form])

    def _number(self) -> int:
        number, self._position = leb128.read(self._table, self._position)
        return number

    def _take(self, size: int) -> bytes:
        self._position += size
        return self._table[self._position - size : self._position]
