"""The source files in a line table, which symbolic has no call to list.

The table starts with a header, followed by a record for each file. Its strings come last.
"""

import struct
from typing import NamedTuple

from symbols.binaries import leb128, source_paths

#: Of the header: the number of files, and the bytes of all strings.
HEADER = struct.Struct("<44xI12xI16x")
#: Where the compilation directory, the folder and the name are among the strings.
FILE = struct.Struct("<III12x")
NO_STRING = 0xFFFFFFFF


class FileRecord(NamedTuple):
    compilation_directory: str
    folder: str
    name: str

    @property
    def path(self) -> str:
        return source_paths.join(*self)

    @property
    def remapped_path(self) -> str | None:
        """The path without a relative compilation directory.

        `-ffile-prefix-map=ROOT=.` makes both relative to ROOT, so joining them gives a folder too
        many: "./build" and "./src/a.c" stand for ROOT/src/a.c.
        """
        if source_paths.is_absolute(self.compilation_directory):
            return None
        return source_paths.join(self.folder, self.name)


def files_in(table: memoryview) -> list[FileRecord]:
    """Return all files that a frame can be in."""
    count, string_bytes = HEADER.unpack_from(table)
    strings = table[len(table) - string_bytes :]
    files = []
    for offsets in FILE.iter_unpack(table[HEADER.size :][: count * FILE.size]):
        file = FileRecord(*(_string_at(strings, offset) for offset in offsets))
        if file.name and not file.name.endswith(">"):  # <stdin>, <compiler-generated>
            files.append(file)
    return files


def _string_at(strings: memoryview, offset: int) -> str:
    if offset == NO_STRING:
        return ""
    length, start = leb128.read(strings, offset)
    return str(strings[start : start + length], "utf-8", "replace")
