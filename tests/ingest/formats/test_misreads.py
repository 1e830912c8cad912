"""What no reader understands is refused by name, and never becomes a confident issue."""

import pytest

from ingest.grouping import sign
from tests.ingest.formats.samples import TOMBSTONE, names, only, refusal

STACKS = {
    "Valgrind": "==41== Invalid read of size 4\n==41==    at 0x10A8A4: draw() (pen.cc:12)\n",
    "Go's runtime": "SIGSEGV: segmentation violation\ngoroutine 1 [running]:\n\t/src/pen.go:8\n",
    "faulthandler": 'Fatal Python error: Aborted\n  File "pen.py", line 1 in draw\n',
    "Windows debugger": "00 000000a1`2b3ff6c8 00007ff6`1c2d1234 ink!draw+0x12\n",
    "Unreal": "0x00007f1c2b2e77e5 libc.so.6!UnknownFunction(0x29d8f)\n",
    "Mono": "Native stacktrace:\n\t0x104b8f553 - /private/var/Notes.app/Notes : draw\n",
    "Node.js": " 1: 0xd3a3c0 node::Abort() [node]\n1: draw (/src/pen.js:1:9)\n",
    "Linux kernel": "Call trace:\n[  123.456795]  ink_draw+0x1c/0x40 [ink]\n",
    "glog": "*** Check failure stack trace: ***\n    @     0x7f1c2b8f553c  ink::draw()\n",
    "backtrace_symbols": "#0 ./notes(draw+0x1c) [0x400a1c]\n#1 ./notes() [0x400589]\n",
    "Chromium": (
        "#0 0x55d1c0ffee00 base::debug::CollectStackTrace()\n#1 0x55d1c0fff100 ink::draw()\n"
        "#2 0x7f1c2b2aef30 <unknown>\n"
    ),
    "a layout that is not read": (
        "#0 0x55d1c0ffee00 <unknown>\n#1 0x55d1c0fff100 <unknown>\n#2 0x7f1c2b2aef30 <unknown>\n"
    ),
}
#: Of these, only the last line happens to be one that Xcode prints too.
FOREIGN = (
    "#0 0x55d1c0ffee00 @ draw {pen.cc}\n#1 0x55d1c0fff100 @ show {page.cc}\n"
    "#2 0x55d1c0fff200 in main ()\n"
)


@pytest.mark.parametrize("tool", STACKS)
def test_another_tools_stack_is_refused_by_name(tool):
    assert tool in refusal(STACKS[tool])


def test_one_line_that_fits_by_chance_is_no_crash():
    assert "layout that is not read" in refusal(FOREIGN)


def test_a_stated_fault_is_kept_without_the_frames():
    crash = only(f"Thread 1: EXC_BAD_ACCESS (code=1, address=0x8)\n{FOREIGN}")
    assert (crash.exception, crash.frames, crash.partial) == ("EXC_BAD_ACCESS", [], True)
    assert "not understood" in crash.notes[0]
    assert sign(crash).weak


@pytest.mark.parametrize(
    "text",
    [
        "#0 0x55d1c0ffee00 in draw https://example.com/pen.cc\n",
        "#00 0xa3832e11 /data/app/lib/arm/libink.so+0x002dce11\n",
        "SIGSEGV when I open the camera\nmain.cpp:12\n",
    ],
)
def test_junk_is_no_function_or_module(text):
    assert refusal(text)


def test_one_false_name_among_good_ones_is_forgotten():
    frames = ["draw ()", "??:?", "show ()", "main ()"]
    text = "".join(f"#{n}\t0x10000{n}000 in {frame}\n" for n, frame in enumerate(frames))
    assert names(only(text).frames) == ["draw", None, "show", "main"]


@pytest.mark.parametrize("text", ['{"a":1}', "{}", "[1, 2]", '{"a": "b c"}', '{"a":1}\n{"a":2}\n'])
def test_json_of_no_known_kind(text):
    assert "JSON of no known kind" in refusal(text)


@pytest.mark.parametrize(
    "link",
    [
        "[libink.so](http://libink.so/)",
        "<http://libink.so|libink.so>",
        "libink.so<http://libink.so>",
        "libink.so <http://libink.so/>",
    ],
)
def test_a_name_that_was_made_a_link(link):
    assert "libink.so" in TOMBSTONE
    assert only(TOMBSTONE.replace("libink.so", link)) == only(TOMBSTONE)
