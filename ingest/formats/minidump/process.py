"""The threads, modules and memory in a minidump."""

import re
from itertools import islice
from operator import attrgetter
from struct import Struct
from uuid import UUID

from ingest.formats.fields.frames import hex_id
from ingest.formats.minidump.container import Container, MinidumpError, Record, Stream
from ingest.formats.minidump.contexts import Context
from symbols.unwind.process import LoadedModule, Memory, MemoryRange, StoppedThread

#: The id; the stack's address, size and offset; the context's size and offset.
THREAD = Struct("<I20xQIIII")
#: The id, and the name's offset.
THREAD_NAME = Struct("<IQ")
#: The address and size; the name's offset; the id record's size and offset.
MODULE = Struct("<QI8xI52xII24x")
#: The address, size and offset.
MEMORY = Struct("<QII")
#: First the count and the offset of all contents, then each range's address and size.
FULL_MEMORY = Struct("<QQ")
#: Which fields are valid, and the thread that wrote the dump.
BREAKPAD_INFO = Struct("<II")
# 7b2c404000-7b2c405000 r-xp 00004000 fe:00 2483439    /data/app/libcrashy.so
EXECUTABLE_MAPPING = re.compile(
    rb"^(?P<start>[0-9a-f]{1,16})-(?P<end>[0-9a-f]{1,16}) ..x", re.MULTILINE
)
MAX_THREADS = 10_000
MAX_MODULES = 10_000
MAX_RANGES = 100_000
MAX_ID_BYTES = 32


def read_threads(dump: Container, context: Context) -> list[StoppedThread]:
    """Leave out Breakpad's own thread, which only wrote the dump."""
    names = dump.stream_list(Stream.THREAD_NAMES, THREAD_NAME, MAX_THREADS, "thread names")
    name_offsets: dict[int, int] = dict(names)
    valid, writer = dump.stream_record(Stream.BREAKPAD, BREAKPAD_INFO) or (0, 0)
    threads = []
    for thread_id, *_, size, offset in _thread_records(dump):
        if valid & 1 and thread_id == writer:
            continue
        name = dump.name_at(name_offsets.get(thread_id, 0)) or None
        threads.append(StoppedThread(thread_id, name, context.registers(dump, offset, size)))
    return threads


def _thread_records(dump: Container) -> list[Record]:
    return dump.stream_list(Stream.THREADS, THREAD, MAX_THREADS, "threads")


def read_modules(dump: Container, *, is_apple: bool) -> list[LoadedModule]:
    """The program comes first."""
    modules = []
    records = dump.stream_list(Stream.MODULES, MODULE, MAX_MODULES, "modules")
    for address, size, name_offset, id_size, id_offset in records:
        # Breakpad writes a library inside an APK as a path below it.
        path = dump.name_at(name_offset).replace(".apk/", ".apk!")
        build_id = _build_id(dump.part(id_offset, id_size), is_apple=is_apple)
        if size:
            modules.append(LoadedModule(path, build_id, address, size))
    return modules


def _build_id(record: memoryview, *, is_apple: bool) -> str | None:
    kind, content = bytes(record[:4]), record[4:]
    if kind == b"LEpB" and len(content) <= MAX_ID_BYTES:
        return hex_id(content.hex())
    if kind == b"RSDS" and len(content) >= 16:
        # For an ELF file, old Breakpad writes the first 16 bytes of the build id as they are.
        guid = bytes(content[:16])
        return hex_id(UUID(bytes_le=guid).hex if is_apple else guid.hex())
    return None


def read_memory(dump: Container) -> Memory:
    places = dump.stream_list(Stream.MEMORY, MEMORY, MAX_RANGES, "memory ranges")
    places += _full_memory(dump)
    for _, address, size, offset, *_ in _thread_records(dump):
        places.append((address, size, offset))
    ranges = []
    for address, size, offset in places:
        if offset:
            ranges.append(MemoryRange(address, dump.part(offset, size)))
    return Memory(ranges)


def _full_memory(dump: Container) -> list[Record]:
    count, offset = dump.stream_record(Stream.FULL_MEMORY, FULL_MEMORY) or (0, 0)
    entries = dump.stream(Stream.FULL_MEMORY)[FULL_MEMORY.size :]
    count = min(count, len(entries) // FULL_MEMORY.size)
    if count > MAX_RANGES:
        raise MinidumpError(
            f"The minidump has {count:,} memory ranges. At most {MAX_RANGES:,} are read."
        )
    places: list[Record] = []
    for address, size in FULL_MEMORY.iter_unpack(entries[: count * FULL_MEMORY.size]):
        places.append((address, size, offset))
        offset += size
    return places


def read_executable_mappings(dump: Container) -> list[range]:
    """Only Breakpad and sentry-native copy Linux's list of mappings."""
    mappings = []
    for match in islice(EXECUTABLE_MAPPING.finditer(dump.stream(Stream.LINUX_MAPS)), MAX_RANGES):
        mappings.append(range(int(match["start"], 16), int(match["end"], 16)))
    return [] if dump.is_cut_off else sorted(mappings, key=attrgetter("start"))
