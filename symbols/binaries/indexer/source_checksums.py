"""The MD5 sums that DWARF 5 may hold of source files, in the headers of its line programs."""

import struct
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from symbols.binaries import elf, leb128, macho, source_paths
from symbols.binaries.indexer import dwarf_repair

# What a field of a folder or a file says, and how it is written, from the DWARF 5 standard.
PATH, FOLDER, MD5 = 1, 2, 5
FORM_STRING, FORM_UDATA = 0x08, 0x0F
STRING_SECTIONS = {0x0E: "debug_str", 0x1F: "debug_line_str"}
FIXED_SIZES = {0x0B: 1, 0x05: 2, 0x06: 4, 0x07: 8, 0x1E: 16}
#: Of a line program: its length, its version and, some fields later, its first special opcode.
HEADER = struct.Struct("<IH11xB")

Entry = dict[int, bytes]


def of_elf(path: Path) -> dict[str, set[str]]:
    binary = elf.parse(path, symbols=False)
    layout = dwarf_repair.LAYOUTS[binary.header.identity_class]
    sections = {}
    with path.open("rb") as file:
        for name in ("debug_line", *STRING_SECTIONS.values()):
            section = binary.get_section(f".{name}")
            if section is not None:
                sections[name] = bytes(dwarf_repair.read_section(file, section, layout) or b"")
    return _checksums(sections)


def of_macho(path: Path) -> dict[str, set[str]]:
    sections = {}
    with macho.parsed(path) as binary:
        for name in ("debug_line", *STRING_SECTIONS.values()):
            section = binary.get_section(f"__{name}")
            if section is not None:
                sections[name] = bytes(section.content)
    return _checksums(sections)


def _checksums(sections: dict[str, bytes]) -> dict[str, set[str]]:
    """Return the sums by path. A header that was edited during the build has several."""
    found = defaultdict(set)
    table, position = sections.get("debug_line", b""), 0
    while position + HEADER.size <= len(table):
        length, version, first_special = HEADER.unpack_from(table, position)
        if version == 5:
            reader = _Reader(sections, position + HEADER.size + first_special - 1)
            with suppress(LookupError, ValueError):  # A form that is not read costs only its sums.
                for path, checksum in _files(reader):
                    found[path].add(checksum)
        position += 4 + length
    return found


def _files(reader: "_Reader") -> list[tuple[str, str]]:
    folders = [entry[PATH].decode(errors="replace") for entry in reader.entries()]
    files = []
    for entry in reader.entries():
        if any(entry.get(MD5, b"")):
            folder = folders[int.from_bytes(entry.get(FOLDER, b""), "little")]
            # The first folder is the compilation directory.
            path = source_paths.join(folders[0], folder, entry[PATH].decode(errors="replace"))
            files.append((path, entry[MD5].hex()))
    return files


class _Reader:
    def __init__(self, sections: dict[str, bytes], position: int) -> None:
        self._sections, self._table, self._position = sections, sections["debug_line"], position

    def entries(self) -> list[Entry]:
        """Read a list of folders or files, which starts with the kinds and forms of its fields."""
        fields = [(self._number(), self._number()) for _ in range(self._take(1)[0])]
        entries, count = [], self._number()
        if count > len(self._table):
            raise ValueError("The list is damaged.")
        for _ in range(count):
            entries.append({kind: self._value(form) for kind, form in fields})
        return entries

    def _value(self, form: int) -> bytes:
        if form == FORM_STRING:
            return self._take(self._table.index(0, self._position) + 1 - self._position)[:-1]
        if form == FORM_UDATA:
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
