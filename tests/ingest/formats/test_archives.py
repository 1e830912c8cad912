"""Archives, limits, and files that hold no crash."""

import gzip
import io
import tarfile
import zipfile

import pytest

from ingest.formats import LimitError, ReportLimits, check_limits
from tests.ingest.formats.samples import (
    IPS,
    LLDB,
    TOMBSTONE,
    crashes,
    only,
    reading,
    refusal,
    zipped,
)

ELF = b"\x7fELF\x02\x01\x01" + bytes(57)


def tarred(name, content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def test_nested_containers():
    members = {
        "a.gz": gzip.compress(TOMBSTONE.encode()),
        "b.tgz": tarred("b", LLDB.encode()),
        "__MACOSX/._c": IPS,
    }
    assert [crash.format for crash in crashes(gzip.compress(zipped(members)))] == [
        "tombstone",
        "lldb",
    ]


def test_a_cut_off_gzip_gives_what_it_has():
    crash = only(gzip.compress(TOMBSTONE.encode() + b"\nlog" * 50)[:-9])
    assert (len(crash.frames), crash.notes) == (4, ["The gzip data is damaged or cut off."])


@pytest.mark.parametrize(
    ("data", "limits", "setting"),
    [
        (b"x" * 1001, ReportLimits(max_bytes=1000), "CRASHBOARD_MAX_UPLOAD_BYTES"),
        (gzip.compress(bytes(1001)), ReportLimits(max_bytes=1000), "CRASHBOARD_MAX_UPLOAD_BYTES"),
        (
            zipped({"a": bytes(600), "b": bytes(600)}),
            ReportLimits(max_bytes=1000),
            "CRASHBOARD_MAX_UPLOAD_BYTES",
        ),
        (
            zipped(dict.fromkeys("ab", gzip.compress(bytes(600)))),
            ReportLimits(max_bytes=1000),
            "CRASHBOARD_MAX_UPLOAD_BYTES",
        ),
        (
            zipped(dict.fromkeys("abc", "x")),
            ReportLimits(max_members=2),
            "CRASHBOARD_MAX_ARCHIVE_MEMBERS",
        ),
    ],
    ids=["plain", "gzip", "zip", "gzips in a zip", "members"],
)
def test_limits_that_the_web_process_checks(data, limits, setting):
    with pytest.raises(LimitError, match=setting):
        check_limits(data, limits)
    assert setting in refusal(data, limits)
    check_limits(data, ReportLimits())


def test_too_many_crashes():
    text = "".join(TOMBSTONE.replace("4123", str(tid)) for tid in range(1, 4))
    assert len(reading(text, ReportLimits(max_crashes=3)).crashes) == 3
    assert "CRASHBOARD_MAX_CRASHES_PER_FILE" in refusal(text, ReportLimits(max_crashes=2))


def test_too_many_lines():
    assert "too many lines" in refusal(" pc \n" * 100_001, ReportLimits(max_bytes=1_000_000))


def test_a_stack_overflow_is_cut_with_a_note():
    crash = only("".join(f"#{n:02} pc 00001234  /lib/liba.so (recurse+4)\n" for n in range(50_000)))
    assert (len(crash.frames), crash.partial) == (512, True)
    assert crash.notes == ["Only the top 512 of 50,000 frames are kept (CRASHBOARD_MAX_FRAMES)."]


def test_a_bugreport_with_a_huge_log_still_gives_its_tombstones():
    members = {
        "main_entry.txt": "x",
        "bugreport-a.txt": "log\n" * 5000,
        "FS/data/tombstones/tombstone_00": TOMBSTONE,
    }
    (crash,) = reading(zipped(members), ReportLimits(max_bytes=10_000)).crashes
    assert "log is too large" in crash.notes[0]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"It crashes, please help.", "No native crash"),
        (b"   4  mask = 0x1000;\n1 first 0x10\n", "No native crash"),
        (ELF, "under Builds"),
        (zipped({"icon.png": b"\x89PNG", "lib/liba.so": ELF}), "under Builds"),
        (b"\x89PNG\r\n", "image"),
        (b"MDMP\x93\xa7", "minidump"),
        (bytes(range(128, 256)) * 4 + b"\0\1", "binary data"),
        (zipped({"a": TOMBSTONE})[:-30], "damaged"),
        (zipped({"a": TOMBSTONE}, zipfile.ZIP_BZIP2), "Deflate"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"x"))))), "nested"),
        (b"FATAL EXCEPTION: main\njava.lang.Error\n\tat a.B.c(B.java:3)", "Java"),
        (b"Fatal Exception: java.lang.IllegalStateException\n\tat a.B.c(B.kt:3)", "Java"),
        (
            b'"Work" prio=5 tid=9 Native\n  #00 pc 00001234  /lib/libc.so (poll+4)\n  at a.B.c(B.java:3)',
            "ANR",
        ),
        (
            b"runtime.cc:708] Runtime aborting...\n  native: #00 pc 00001234  /lib/libart.so",
            "tagged DEBUG",
        ),
        (TOMBSTONE.replace("11 (SIGSEGV)", "35 (<debuggerd signal>)").encode(), "running process"),
        (
            LLDB.replace("EXC_BAD_ACCESS (code=1, address=0x18)", "breakpoint 1.1").encode(),
            "breakpoint",
        ),
        (IPS.replace('"309"', '"298"').encode(), "jetsam"),
        (IPS.replace('"309"', '"210"').encode(), "panic"),
        (b"Non-fatal Exception: NSError\n0  Notes  0x1234 f + 4", "survived"),
        (b"Main Thread Checker: UI API called\n4  Notes  0x104001234 f + 4", "warning"),
        (b"==1==ERROR: AddressSanitizer failed to allocate 0x1000 bytes", "could not run"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_crash_is_named(data, words):
    assert words in refusal(data)
