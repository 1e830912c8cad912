"""A minidump's layout: a directory of streams, whose records point at other parts of the file.

No offset or count is trusted. What lies outside the file reads as missing.
"""

from enum import IntEnum
from struct import Struct
from typing import Any

from ingest.formats.not_a_crash import NoCrashError
from symbols.base.text import printable

MAGIC = b"MDMP"
#: The count and offset of the directory's entries, and the time.
HEADER = Struct("<8xII4xI8x")
#: A stream's type, size and offset.
DIRECTORY_ENTRY = Struct("<III")
COUNT = Struct("<I")
MAX_STREAMS = 1_000
MAX_NAME_BYTES = 2_048
#: How often the file's bytes may be read on average. More means that records point at each other.
MAX_READINGS = 4

Record = tuple[Any, ...]


class MinidumpError(NoCrashError):
    """A minidump gives no crash. The message tells the user why."""


class Stream(IntEnum):
    THREADS = 3
    MODULES = 4
    MEMORY = 5
    EXCEPTION = 6
    SYSTEM = 7
    FULL_MEMORY = 9
    MISCELLANY = 15
    THREAD_NAMES = 24
    CRASHPAD = 0x43500001
    BREAKPAD = 0x47670001
    LINUX_STATUS = 0x47670004
    LINUX_COMMAND = 0x47670006
    LINUX_MAPS = 0x47670009


def is_minidump(data: bytes) -> bool:
    return data.startswith(MAGIC)


class Container:
    def __init__(self, data: bytes) -> None:
        self._data = memoryview(data)
        #: Something that was read points past the end of the file.
        self.is_cut_off = False
        self._bytes_left = MAX_READINGS * len(data)
        if len(data) < HEADER.size:
            raise MinidumpError("The minidump is cut off within its header.")
        count, offset, self.timestamp = HEADER.unpack_from(data)
        if count > MAX_STREAMS:
            raise MinidumpError(f"The minidump is damaged: it claims {count:,} streams.")
        self._streams: dict[int, tuple[int, int]] = {}
        for kind, size, start in self.records(DIRECTORY_ENTRY, offset, count):
            self._streams.setdefault(kind, (start, size))

    def part(self, offset: int, size: int) -> memoryview:
        """Return as much of these bytes as the file has."""
        part = self._data[offset : offset + size]
        self.is_cut_off |= len(part) < size
        return part

    def stream(self, kind: Stream) -> memoryview:
        return self.part(*self._streams.get(kind, (0, 0)))

    def stream_record(self, kind: Stream, layout: Struct) -> Record | None:
        stream = self.stream(kind)
        return layout.unpack_from(stream) if len(stream) >= layout.size else None

    def stream_list(self, kind: Stream, layout: Struct, limit: int, what: str) -> list[Record]:
        """Read a stream that is a count and then that many records."""
        header = self.stream_record(kind, COUNT)
        if header is None:
            return []
        (count,) = header
        offset, size = self._streams[kind]
        needed = count * layout.size
        if COUNT.size + needed > size:
            raise MinidumpError(
                f"The minidump is damaged: it claims {count:,} {what} in {size:,} bytes."
            )
        if count > limit:
            raise MinidumpError(f"The minidump has {count:,} {what}. At most {limit:,} are read.")
        is_padded = size - needed == 8  # some writers align the records
        return self.records(layout, offset + (8 if is_padded else COUNT.size), count)

    def records(self, layout: Struct, offset: int, count: int) -> list[Record]:
        part = self._read(offset, count * layout.size)
        return list(layout.iter_unpack(part[: len(part) - len(part) % layout.size]))

    def list_at(self, offset: int, layout: Struct, limit: int) -> list[Record]:
        """Read the first records of a list that starts with its count. Offset 0 means none."""
        return self.records(layout, offset + COUNT.size, min(self._count_at(offset), limit))

    def bytes_at(self, offset: int, limit: int) -> bytes:
        """Read the start of a string that follows its length. Offset 0 means none."""
        return bytes(self._read(offset + COUNT.size, min(self._count_at(offset), limit)))

    def name_at(self, offset: int) -> str:
        text = self.bytes_at(offset, MAX_NAME_BYTES).decode("utf-16-le", errors="replace")
        return printable(text).strip()

    def _read(self, offset: int, size: int) -> memoryview:
        part = self.part(offset, size)
        self._bytes_left -= len(part)
        if self._bytes_left < 0:
            raise MinidumpError("The minidump is damaged: its records point at each other.")
        return part

    def _count_at(self, offset: int) -> int:
        found = self.records(COUNT, offset, 1) if offset else []
        return int(found[0][0]) if found else 0
