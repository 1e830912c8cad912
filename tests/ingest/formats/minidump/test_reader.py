"""The facts that a minidump gives, and the reasons why one gives none."""

import gzip
import struct
import uuid
from dataclasses import fields
from datetime import UTC, datetime

import pytest

from ingest import formats
from ingest.crash import Addressing, Platform, Trust
from tests.support import crashy
from tests.support.archives import zipped
from tests.support.minidump_writer import (
    CLIENT_ID,
    CONTEXTS,
    IOS,
    LINUX,
    WINDOWS,
    Minidump,
    Module,
    Thread,
)

BASE = 0x7B2C400000
LIBRARY = Module("/data/app/com.example/lib/arm64/libcrashy.so", crashy.BUILD_ID, BASE, 0x10000)
MAIN = Thread("main", {"pc": BASE + 0x44F4, "sp": 0x8000, "x0": 7}, 0x8000, b"PASSWORD" * 8)
THREADS, MODULES, ENVIRONMENT, COMMAND = 3, 4, 0x47670007, 0x47670006


def dump(**changes):
    return bytes(Minidump(**{"arch": "arm64", "threads": [MAIN], "modules": [LIBRARY]} | changes))


def read(data):
    (crash,) = formats.read(data).crashes
    return crash


def apple(fault, **changes):
    dylib = Module("/private/var/Crashy.app/Crashy", crashy.UUID, BASE, 0x10000)
    system = {"os": IOS, "version": (18, 2, 0), "description": "22C152"}
    return read(dump(modules=[dylib], fault=fault, **system | changes))


def with_count(data, stream, count):
    """Change the count that a stream starts with."""
    for kind, _, offset in struct.iter_unpack("<III", data[32 : 32 + 12 * data[8]]):
        if kind == stream:
            return data[:offset] + struct.pack("<I", count) + data[offset + 4 :]
    raise LookupError(stream)


def test_an_android_dump_reads_like_a_tombstone():
    crash = read(dump(streams={COMMAND: b"com.example.app:player\0--flag\0"}))
    assert (crash.format, crash.platform, crash.arch) == ("minidump", Platform.ANDROID, "arm64")
    assert (crash.os_name, crash.os_version, crash.device) == ("Android", "15", "example phone")
    assert (crash.signal, crash.code, crash.fault_address) == ("SIGSEGV", "SEGV_MAPERR", 0x10)
    assert (crash.process, crash.thread_name, crash.tid) == ("com.example.app:player", "main", 100)
    assert crash.occurred_at == datetime.fromtimestamp(1_790_000_000, UTC)
    assert crash.registers["x0"] == 7
    assert crash.install == str(CLIENT_ID)
    (top,) = crash.frames
    assert (top.module, top.build_id, top.trust) == ("libcrashy.so", crashy.BUILD_ID, Trust.CONTEXT)
    assert (top.address, top.image_offset) == (BASE + 0x44F4, 0x44F4)
    assert not crash.partial


def test_the_kernels_version_is_not_taken_for_androids():
    crash = read(dump(description="Linux 5.10.43-android12-9 #1 SMP PREEMPT aarch64"))
    assert (crash.os_name, crash.os_version) == ("Android", None)


def test_linux_has_its_kernels_version():
    crash = read(dump(os=LINUX, version=(0, 0, 0), description="Linux 6.1.0-18-arm64 #1 SMP"))
    assert (crash.os_name, crash.os_version) == ("Linux", "6.1.0")


@pytest.mark.parametrize("arch", CONTEXTS)
def test_each_cpus_registers_are_read(arch):
    registers = CONTEXTS[arch].offsets  # Any numbers that differ will do.
    crash = read(dump(arch=arch, threads=[Thread("main", registers)]))
    assert crash.arch == arch
    assert len(crash.registers) >= 9
    assert crash.registers.items() <= registers.items()


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ((6, 0xFFFFFFFA, 4242), ("SIGABRT", "SI_TKILL", None)),
        ((11, 0xFFFFFFFA, 4242), ("SIGSEGV", "SI_TKILL", None)),
        ((11, 9, 0x10), ("SIGSEGV", "SEGV_MTESERR", 0x10)),
        ((7, 1, 0x11), ("SIGBUS", "BUS_ADRALN", 0x11)),
        ((4, 1, BASE), ("SIGILL", "ILL_ILLOPC", BASE)),
        ((40, 0, 0), ("signal 40", None, None)),
    ],
)
def test_linux_signals_are_named(fault, expected):
    crash = read(dump(fault=fault))
    assert (crash.signal, crash.code, crash.fault_address) == expected


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ((1, 1, 0x10), ("EXC_BAD_ACCESS", "SIGSEGV", "KERN_INVALID_ADDRESS", 0x10)),
        ((1, 2, 0x10), ("EXC_BAD_ACCESS", "SIGBUS", "KERN_PROTECTION_FAILURE", 0x10)),
        ((6, 1, BASE), ("EXC_BREAKPOINT", "SIGTRAP", None, None)),
        ((5, 0x10002, 0), ("EXC_CRASH", "SIGABRT", None, None)),
        ((0x10003, 6, 0), ("EXC_CRASH", "SIGABRT", None, None)),
    ],
)
def test_mach_exceptions_are_named(fault, expected):
    crash = apple(fault)
    assert (crash.exception, crash.signal, crash.code, crash.fault_address) == expected


def test_an_ios_dump_reads_like_apples_report():
    exception = {"exceptionName": "NSRangeException", "exceptionReason": "index 3 beyond bounds"}
    crash = apple((0x43506E78, 0, 0), annotations=exception)
    assert (crash.os_name, crash.os_version, crash.os_build) == ("iOS", "18.2", "22C152")
    assert (crash.process, crash.addressing) == ("Crashy", Addressing.LOADED)
    assert crash.frames[0].build_id == crashy.UUID
    assert crash.signal == "SIGABRT"
    assert "'NSRangeException', reason: 'index 3 beyond bounds'" in crash.message


def test_annotations_give_the_version_the_message_and_the_log():
    annotations = {
        "sentry[release]": "com.example.app@1.2.0+42",
        "sentry[user][email]": "someone@example.com",
        "abort_message": "Check failed: size > 0",
        "scene": "intro",
    }
    crash = read(dump(annotations=annotations))
    assert (crash.app_version, crash.message) == ("1.2.0", "Check failed: size > 0")
    assert [line.text for line in crash.log] == ["scene: intro"]


def test_the_report_id_is_the_identity():
    first = read(dump()).identity
    assert read(dump(time=1_800_000_000)).identity == first
    assert read(dump(report_id=uuid.uuid4())).identity != first
    blank = uuid.UUID(int=0)
    assert read(dump(report_id=blank)).identity != read(dump(report_id=blank, time=1)).identity


def test_a_library_inside_an_apk_has_its_own_name():
    inside = LIBRARY._replace(path="/data/app/com.example/base.apk/libcrashy.so")
    assert read(dump(modules=[inside])).frames[0].module == "libcrashy.so"


@pytest.mark.parametrize("is_full", [False, True])
def test_memory_is_read_from_either_list(is_full):
    memory = read(dump(is_full=is_full)).dump.memory
    assert memory.number(0x8038, 8) == int.from_bytes(b"PASSWORD", "little")
    assert memory.number(0x8039, 8) is None


def test_no_memory_or_environment_is_shown():
    streams = {ENVIRONMENT: b"TOKEN=PASSWORD\0", COMMAND: b"com.example.app\0--key=PASSWORD\0"}
    crash = read(dump(streams=streams))
    shown = [getattr(crash, field.name) for field in fields(crash) if field.name != "dump"]
    assert "PASSWORD" not in repr(shown)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"pending/a.dmp": data})])
def test_a_packed_dump_is_read(pack):
    assert read(pack(dump())).identity == read(dump()).identity


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (dump()[:20], "cut off within its header"),
        (dump()[:100], "does not name its system"),
        (dump(os=WINDOWS), "from Windows"),
        (dump(os=0x8205), "unknown operating system"),
        (dump(fault=None), "did not crash"),
        (dump(fault=(0xFFFFFFFF, 0, 0)), "requested by an app that did not crash"),
        (dump()[:8] + b"\xff" * 4 + dump()[12:], "claims 4,294,967,295 streams"),
        (with_count(dump(), THREADS, 2**32 - 1), "claims 4,294,967,295 threads"),
        (with_count(dump(), MODULES, 2), "claims 2 modules"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_dump_without_a_crash_says_why(data, reason):
    reading = formats.read(data)
    assert reading.crashes == []
    assert reason in reading.detail


def test_records_that_all_point_at_one_name_are_refused():
    """Otherwise a small file could be read into gigabytes."""
    start = dump(modules=[], description="x" * 1000)
    name = start.index("x".encode("utf-16-le") * 1000) - 4
    records = struct.pack("<I", 5000) + struct.pack("<QI8xI84x", BASE, 1, name) * 5000
    entry = start.index(struct.pack("<II", MODULES, 4), 32)
    moved = struct.pack("<III", MODULES, len(records), len(start))
    data = start[:entry] + moved + start[entry + 12 :] + records
    assert "point at each other" in formats.read(data).detail


def test_a_dump_cut_anywhere_is_refused_or_partial():
    data = dump()
    for length in range(4, len(data), 7):
        reading = formats.read(data[:length])
        if reading.crashes:
            assert reading.crashes[0].notes == ["The minidump is cut off or damaged."], length
            assert reading.crashes[0].dump.modules, length
        else:
            assert "minidump" in reading.detail, length
