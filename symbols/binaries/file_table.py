"""The source files in a line table, which symbolic has no call to list.

The table starts with a header, followed by a record for each file. Its strings come last.
"""

import struct

from symbols.binaries import source_paths

#: Of the header: the number of files, and the bytes of all strings.
HEADER = struct.Struct("<44xI12xI16x")
#: Where the compilation directory, the folder and the name are among the strings.
FILE = struct.Struct("<III12x")
NO_STRING = 0xFFFFFFFF


def paths_in(table: memoryview) -> list[str]:
    """Return the sorted paths of all files that a frame can be in."""
    count, string_bytes = HEADER.unpack_from(table)
    strings = table[len(table) - string_bytes :]
    paths = set()
    for offsets in FILE.iter_unpack(table[HEADER.size :][: count * FILE.size]):
        parts = [_string_at(strings, offset) for offset in offsets]
        if parts[-1] and not parts[-1].endswith(">"):  # <stdin>, <compiler-generated>
            paths.add(source_paths.join(*parts))
    return sorted(paths)


def _string_at(strings: memoryview, offset: int) -> str:
    if offset == NO_STRING:
        return ""
    length, start = read_uleb128(strings, offset)
    return str(strings[start : start + length], "utf-8", "replace")


def read_uleb128(data: bytes | memoryview, position: int) -> tuple[int, int]:
    """Return a number of variable length, and the position after it."""
    number = shift = 0
    while True:
        byte = data[position]
        position += 1
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return number, position
