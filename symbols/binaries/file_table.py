"""The source files in a line table (a SymCache), which symbolic has no call to list.

The table starts with a header, followed by a record for each file. Its strings come last.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from symbols.binaries import leb128, source_paths

#: Of the header: the number of files, and the bytes of all strings.
HEADER = struct.Struct("<44xI12xI16x")
#: Where the compilation directory, the folder and the name are among the strings.
FILE = struct.Struct("<III12x")
OFFSET = struct.Struct("<I")
NO_STRING = 0xFFFFFFFF


class FileRecord(NamedTuple):
    compilation_directory: str
    folder: str
    name: str

    @property
    def path(self) -> str:
        return source_paths.join(*self)


def files_in(table: memoryview) -> list[FileRecord]:
    """Return all files that a frame can be in."""
    files = (file for _, file in _records(table))
    # Not <stdin> or <compiler-generated>.
    return [file for file in files if file.name and not file.name.endswith(">")]


def without_parts(table: bytes, changes: dict[FileRecord, FileRecord]) -> bytes:
    """Return a table that lacks each part of a path which is empty in the file's new record."""
    changed = bytearray(table)
    for position, file in _records(memoryview(table)):
        for number, part in enumerate(changes.get(file, ())):
            if not part:
                OFFSET.pack_into(changed, position + number * OFFSET.size, NO_STRING)
    return bytes(changed)


def _records(table: memoryview) -> Iterator[tuple[int, FileRecord]]:
    """Yield each record with its position."""
    count, string_bytes = HEADER.unpack_from(table)
    strings = table[len(table) - string_bytes :]
    for position in range(HEADER.size, HEADER.size + count * FILE.size, FILE.size):
        offsets = FILE.unpack_from(table, position)
        yield position, FileRecord(*(_string_at(strings, offset) for offset in offsets))


def _string_at(strings: memoryview, offset: int) -> str:
    if offset == NO_STRING:
        return ""
    length, start = leb128.read(strings, offset)
    return str(strings[start : start + length], "utf-8", "replace")
