"""Small reports, and shorthand for reading them."""

import io
import zipfile

from ingest.formats import read
from tests.support.needs import ROOT

REPORTS = ROOT / "tests" / "fixtures" / "reports"
TOMBSTONE = (REPORTS / "tombstone.txt").read_text()
ANR = (REPORTS / "anr.txt").read_text()
LLDB = (REPORTS / "lldb.txt").read_text()
APPLE = (REPORTS / "apple.crash").read_text()
IPS = (REPORTS / "apple.ips").read_text()
ASAN = (REPORTS / "asan.txt").read_text()
TSAN = (REPORTS / "tsan.txt").read_text()
THREADTIME = "03-04 10:11:12.345  5000  5000 F DEBUG   : "
NOTICE = (
    "03-04 10:11:12.001  4100  4123 F libc    : Fatal signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), "
    "fault addr 0x18 in tid 4123 (Worker-2), pid 4100 (m.example.notes)\n"
)


def reading(data, *limits):
    return read(data.encode() if isinstance(data, str) else data, *limits)


def crashes(data):
    return reading(data).crashes


def only(data):
    (crash,) = crashes(data)
    return crash


def refusal(data, *limits):
    result = reading(data, *limits)
    assert result.crashes == []
    return result.detail


def names(frames):
    return [frame.function for frame in frames]


def prefixed(prefix, text):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def message(*fields):
    """Encode (number, value) pairs as protobuf, with no help from the schema under test."""
    data = b""
    for number, value in fields:
        if isinstance(value, int):
            data += _varint(number << 3) + _varint(value)
        else:
            content = value.encode() if isinstance(value, str) else value
            data += _varint(number << 3 | 2) + _varint(len(content)) + content
    return data


def _varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def protobuf_tombstone(*extra, arch=1):
    """The crash in TOMBSTONE, as its .pb file."""
    frames = [
        message(
            (1, f.address),
            (4, f.raw_function or ""),
            (5, f.function_offset or 0),
            (6, f.path),
            (8, f.build_id),
        )
        for f in only(TOMBSTONE).frames
    ]
    crashed = message((2, "Worker-2"), (3, message((1, "x1"), (2, 7))), *((4, f) for f in frames))
    main = message((2, "main"), (4, frames[-1]))
    return message(
        *([(1, arch)] if arch else []),
        (2, "acme/comet/comet:15/AP3A.240905.015/1234567:user/release-keys"),
        (4, "2026-03-04 10:11:12.123456789+0100"),
        (5, 4100),
        (6, 4123),
        (9, "com.example.notes"),
        (10, message((1, 11), (2, "SIGSEGV"), (4, "SEGV_MAPERR"), (8, 1), (9, 0x18))),
        (16, message((1, 4100), (2, main))),
        (16, message((1, 4123), (2, crashed))),
        *extra,
    )
