"""A reader's line markers only save work: every text reads the same without them."""

from dataclasses import replace

import pytest

from ingest.formats import read, read_file
from ingest.formats.android import tombstone
from ingest.formats.apple import lldb
from ingest.formats.registry import TEXT_READERS, Reader
from tests.benchmarks.prose import in_thread
from tests.ingest.formats.samples import LLDB, REPORTS, TOMBSTONE, crashes
from tests.support import needs

UNMARKED = [replace(reader, line_markers=()) for reader in TEXT_READERS]
#: The least that the readers of bare frames take, none of which has a rare string.
EXCERPTS = {
    "abridged tombstone": "#00 libink.so (draw+36)\n#01 libink.so (paint+8)",
    "grapheneos": "/system/lib64/libc.so (abort+160, pc 7afe8)",
    "unity": "at libunity.0x3c1f2a(Native Method)",
    "bugly": "SIGSEGV(SEGV_MAPERR)",
    "navigator": "#0\t0x0000000190011234 in draw ()",
    "glued navigator": "com.example.worker (8)#0\t0x0000000190011234 in draw ()",
    "annotation": "Task 12: Fatal error: Index out of range",
    "disassembly": "Notes`draw:\n->  0x1043ff46c <+100>: ldr    x21, [x8, #0x10]",
    "apple frames": "0   Notes   draw + 124\n1   Notes   main + 8",
    "barred rows": "0 | UIKitCore | -[UIView layout] + 432\n1 | Notes | main + 8",
    "thrown addresses": "Last Exception Backtrace:\n(0x1815f2364 0x180838528)",
    "apple header": "Exception type: EXC_CRASH (SIGABRT)",
    "bugsnag": "/system/lib64/libc.so:472112 abort",
    "sentry": "libc     +0x060040  __vfprintf",
    "android studio": "draw pen.cpp:17\nJava_Pen_draw pen.cpp:30\nart_quick_invoke_stub stub.S:4",
    "app center": "libobjc.A.dylib objc_msgSend\nNotes -[Page show]\nUIKitCore UIApplicationMain",
}


@pytest.fixture
def assert_same_without_markers(monkeypatch):
    def check(data, name=""):
        expected = read(data)
        with monkeypatch.context() as patch:
            patch.setattr(read_file, "TEXT_READERS", UNMARKED)
            assert read(data) == expected, name

    return check


@pytest.mark.parametrize("excerpt", EXCERPTS.values(), ids=EXCERPTS)
def test_markers_cover_bare_frames(excerpt):
    assert len(crashes(excerpt)) == 1


@pytest.mark.parametrize(
    "text",
    ["----- pid 7 frame #0:", "Application Specific Information:\n/system/lib64/libc.so:4721"],
)
def test_markers_cover_lines_that_a_reader_keeps_from_others(text, assert_same_without_markers):
    assert_same_without_markers(text.encode())


def test_samples_read_the_same_alone_and_in_prose(assert_same_without_markers):
    for path in REPORTS.glob("*.*"):
        assert_same_without_markers(path.read_bytes(), path.name)
        assert_same_without_markers(in_thread(path.read_bytes()), path.name)


@pytest.mark.parametrize("folder", ["android", "apple", "../cases/reports"])
def test_real_reports_read_the_same(folder, assert_same_without_markers):
    paths = [path for path in needs.corpus(folder).iterdir() if ".expect." not in path.name]
    assert paths
    for path in paths:
        if path.suffix not in (".pb", ".dmp"):
            assert_same_without_markers(path.read_bytes(), path.name)


@pytest.mark.parametrize(
    ("report", "expected"),
    # A frame with a source line might be gdb's.
    [(TOMBSTONE, tombstone), (LLDB.replace(" at canvas.cpp:88:5", ""), lldb)],
    ids=["tombstone", "lldb"],
)
def test_prose_brings_no_other_reader_of_lines(report, expected, monkeypatch):
    run = []

    def noting(reader):
        def noted(document):
            run.append(reader.read.__module__)
            return reader.read(document)

        return replace(reader, read=noted)

    marked = [noting(reader) for reader in TEXT_READERS if reader.line_markers]
    monkeypatch.setattr(read_file, "TEXT_READERS", marked)
    read(in_thread(report.encode()))
    assert run == [expected.read.__module__]


def test_a_reader_with_no_line_markers_is_given_every_text(monkeypatch):
    seen = []

    def read_mine(document):
        seen.extend(line.text for line in document.unread())
        return []

    mine = Reader(read_mine, markers=("Engine halted:",))
    monkeypatch.setattr(read_file, "TEXT_READERS", [*TEXT_READERS, mine])
    read(b"The engine stopped")
    assert seen == ["The engine stopped"]
