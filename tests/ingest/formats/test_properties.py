"""Seeded property tests."""

import gzip
import re
from dataclasses import asdict

from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats import read
from ingest.grouping import sign
from tests.ingest.formats.android.test_art_abort import LOG as ART_ABORT
from tests.ingest.formats.apple.test_last_words import ASSERTION, MEMORY, NIL
from tests.ingest.formats.apple.test_metrickit import HANG
from tests.ingest.formats.consoles.samples import CONSOLES
from tests.ingest.formats.samples import (
    ANR,
    APPLE,
    ASAN,
    IPS,
    LLDB,
    NOTICE,
    THREADTIME,
    TOMBSTONE,
    TSAN,
    only,
    prefixed,
    protobuf_tombstone,
    zipped,
)
from tests.ingest.formats.test_unwrap import LINE_WRAPPINGS, TEXTS, WRAPPINGS
from tests.support.kills import JETSAM, JETSAM_TEXT, WATCHDOG_KILL, exit_info

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

LINES = (NOTICE + prefixed(THREADTIME, TOMBSTONE) + TOMBSTONE + LLDB + APPLE + IPS).splitlines()
LINES += (ANR + ART_ABORT).splitlines()
LINES += JETSAM_TEXT.splitlines()
LINES += [ASSERTION, MEMORY, f"Notes/Page.swift:40: {NIL}"]
LINES += (ASAN + TSAN).splitlines()
LINES += "".join(CONSOLES.values()).splitlines()
FILES = [
    ASAN.encode(),
    TSAN.encode(),
    *(text.encode() for text in CONSOLES.values()),
    *(text.encode() for text in (ANR, ART_ABORT, TOMBSTONE, LLDB, APPLE, IPS)),
    *(text.encode() for text in (JETSAM, JETSAM_TEXT, HANG, WATCHDOG_KILL, exit_info())),
    protobuf_tombstone(),
    gzip.compress(TOMBSTONE.encode(), mtime=0),
    zipped({"a": LLDB}),
]
ODDITIES = [
    b"\\u0000",
    b"\\ud800",
    b"&#0;",
    b"&#xd800;",
    b"\0",
    b"\xed\xa0\x80",
    b"9" * 30,
    b"\n",
    "²٣".encode(),
]


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from strings(item)


def assert_sound(data):
    reading = read(data)
    assert bool(reading.crashes) != bool(reading.detail)
    assert not re.search("[\0\ud800-\udfff]", "".join(strings(asdict(reading))))


@seeded
@given(st.binary() | st.text().map(str.encode))
def test_no_bytes_raise(data):
    assert_sound(data)


@seeded
@given(st.lists(st.sampled_from(LINES), max_size=30), st.sampled_from(["\n", " ", "\\n"]))
def test_no_shuffle_of_lines_raises(lines, separator):
    assert_sound(separator.join(lines).encode())


@seeded
@given(st.sampled_from(FILES), st.data())
def test_no_damage_raises(file, data):
    for _ in range(3):
        start = data.draw(st.integers(0, len(file)))
        end = start + data.draw(st.sampled_from([0, 1, 20, 2000]))
        file = (
            file[:start] + data.draw(st.sampled_from(ODDITIES) | st.binary(max_size=4)) + file[end:]
        )
        assert_sound(file)


@seeded
@given(
    st.sampled_from(list(TEXTS)),
    st.sampled_from(list(LINE_WRAPPINGS)),
    st.sampled_from(["crlf", "utf-16", "nbsp", "html", "colours"]),
)
def test_wrapping_keeps_the_signature(name, inner, outer):
    wrapped = WRAPPINGS[outer](LINE_WRAPPINGS[inner](TEXTS[name]))
    assert sign(only(wrapped)).key == sign(only(TEXTS[name])).key


@seeded
@given(st.sampled_from([LLDB, APPLE]), st.integers(0, 0xFFFF), st.integers(1, 99_999))
def test_load_addresses_and_ordinals_keep_the_signature(text, pages, ordinal):
    def slide(address):
        return f"0x{int(address[0], 16) + pages * 0x4000:0{len(address[0]) - 2}x}"

    moved = re.sub(r"0x0*1[0-9a-f]{8}\b", slide, text).replace("symbol411", f"symbol{ordinal}")
    assert sign(only(moved)).key == sign(only(text)).key


@seeded
@given(st.text("ABCxyz019_-", min_size=1, max_size=22))
def test_the_install_folder_keeps_the_signature(folder):
    assert sign(only(TOMBSTONE.replace("aGVsbG8", folder))).key == sign(only(TOMBSTONE)).key
