"""An R8 or ProGuard mapping, as a table of its classes that is searched in place.

A mapping can have hundreds of megabytes, of which a stack needs a few classes. The table holds
each class's lines under its obfuscated name, and each source file under its class's real name:

    count        of entries
    key_ends     where each key ends, in the order of the keys
    value_ends   where each value ends
    keys, values the values are compressed one by one
"""

import re
import struct
import zlib
from array import array
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from symbols.base.units import MB
from symbols.binaries import file_types
from symbols.binaries.contents import FileKind, Identity, RefusalError

NAME = "R8 mapping"
ARCH = "java"
COUNT = struct.Struct("<Q")
CLASS_KEY, FILE_KEY = b"class:", b"file:"
#: A look-up reads a class whole, in the worker.
MAX_CLASS_BYTES = 16 * MB
ARROW = b" -> "
# # {"id":"sourceFile","fileName":"Player.kt"}
SOURCE_FILE = re.compile(rb'#\s*\{\s*"id":\s*"sourceFile",\s*"fileName":\s*"(?P<name>[^"]+)"')


def identify(name: str) -> Identity:
    """A mapping does not hold the UUID by which crashes know it, so its file's name must."""
    uuid = file_types.mapping_uuid(name)
    if not uuid:
        raise RefusalError(file_types.UNNAMED_MAPPING)
    return Identity(uuid, False, "java", ARCH, own_name=NAME, base=0, kind=FileKind.MAPPING)


def convert(path: Path) -> bytes:
    entries: dict[bytes, bytes] = {}
    for lines in _classes(path):
        original, _, obfuscated = lines[0].removesuffix(b":").partition(ARROW)
        text = b"\n".join(lines)
        if len(text) > MAX_CLASS_BYTES:
            raise RefusalError(f"A class of the mapping has more than {MAX_CLASS_BYTES:,} bytes.")
        # Joined mappings may give one name to two classes. Then neither is used.
        packed = zlib.compress(text, level=1)
        if entries.setdefault(CLASS_KEY + obfuscated, packed) != packed:
            entries[CLASS_KEY + obfuscated] = zlib.compress(b"")
        if source := SOURCE_FILE.search(text):
            entries[FILE_KEY + original] = zlib.compress(source["name"])
    if not entries:
        raise RefusalError("The mapping lists no classes.")
    return _pack(entries)


def _classes(path: Path) -> Iterator[list[bytes]]:
    """Yield each class's lines: its own, then those of its members and R8's comments."""
    lines: list[bytes] = []
    with path.open("rb") as file:
        for number, indented in enumerate(file, start=1):
            line = indented.removeprefix(BOM_UTF8).strip()
            if not line:
                continue
            is_comment = line.startswith(b"#")
            if not is_comment and ARROW not in line:
                raise RefusalError(f"The mapping is truncated or damaged at line {number:,}.")
            if not is_comment and line.endswith(b":"):
                if lines:
                    yield lines
                lines = [line]
            elif lines:
                lines.append(line)
    if lines:
        yield lines


def _pack(entries: dict[bytes, bytes]) -> bytes:
    keys, values = bytearray(), bytearray()
    key_ends, value_ends = array("Q", [0]), array("Q", [0])
    for key in sorted(entries):
        keys += key
        values += entries[key]
        key_ends.append(len(keys))
        value_ends.append(len(values))
    return b"".join([COUNT.pack(len(entries)), key_ends, value_ends, keys, values])


class MappingTable:
    """A table made by `convert`, read in place."""

    def __init__(self, table: memoryview) -> None:
        (self._count,) = COUNT.unpack_from(table)
        keys_start = COUNT.size + 2 * 8 * (self._count + 1)
        ends = table[COUNT.size : keys_start].cast("Q")
        self._key_ends = ends[: self._count + 1]
        self._value_ends = ends[self._count + 1 :]
        self._keys = table[keys_start:]
        self._values = self._keys[self._key_ends[-1] :]

    def class_text(self, obfuscated: str) -> str:
        """Return a class's lines without their indentation, or "" if it is not listed."""
        return self._get(CLASS_KEY + obfuscated.encode(errors="replace"))

    def source_file(self, original: str) -> str | None:
        return self._get(FILE_KEY + original.encode(errors="replace")) or None

    def _get(self, key: bytes) -> str:
        position = bisect_left(range(self._count), key, key=self._key)
        if position == self._count or self._key(position) != key:
            return ""
        value = self._values[self._value_ends[position] : self._value_ends[position + 1]]
        return zlib.decompress(value).decode(errors="replace")

    def _key(self, position: int) -> bytes:
        return bytes(self._keys[self._key_ends[position] : self._key_ends[position + 1]])
