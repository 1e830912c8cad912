import pytest

from ingest.grouping import sign
from tests.ingest.formats.consoles.samples import GODOT
from tests.ingest.formats.samples import names, only

HEADING = "handle_crash: Program crashed with signal 4\n"


def test_linux():
    crash = only(GODOT)
    assert (crash.format, crash.signal, crash.platform) == ("godot", "SIGSEGV", "linux")
    assert names(crash.frames) == [None, "Pen::draw(Vector2 const&)", None, "__libc_start_main"]
    assert (crash.frames[0].module, crash.frames[0].image_offset) == ("libc.so.6", 0x42520)
    assert (sign(crash).title, crash.partial) == ("Pen::draw", False)


@pytest.mark.parametrize(
    ("printed", "module", "function", "line"),
    [
        ("Pen::draw() at ./pen.cpp:12 (discriminator 1)", None, "Pen::draw()", 12),
        ("Pen::draw() (in Godot) (pen.cpp:12)", "Godot", "Pen::draw()", 12),
        ("1017a088c - Pen::draw() (in godot.arm64) + 104", "godot.arm64", "Pen::draw()", None),
        ("1   libink.dylib     0x00000001acadc4e4 draw + 56", "libink.dylib", "draw", None),
        ("4922009 (main+4522009) - /opt/game.x86_64() [0x4922009]", "game.x86_64", None, None),
        ("7b1f9f645cb0 (libink.so+45cb0) - draw at pen.c:12", "libink.so", "draw", 12),
        (r"Pen::draw (C:\src\pen.cpp:12)", None, "Pen::draw", 12),
        ("error(-1): no debug info in PE/COFF executable", None, None, None),
        ("_end at ??:0", None, None, None),
    ],
)
def test_frames(printed, module, function, line):
    (frame,) = only(f"{HEADING}[ 1] {printed}\n").frames
    assert (frame.module, frame.function, frame.line) == (module, function, line)


def test_the_fatal_error_above_it_is_the_message():
    error = "ERROR: FATAL: Index p_index = 3 is out of bounds.\n   at: get (./cowdata.h:155)\n"
    assert only(error + GODOT).message == "FATAL: Index p_index = 3 is out of bounds."


def test_the_scripts_stack_is_kept_beside_the_engines():
    script = (
        "GDScript backtrace (most recent call first):\n    [0] _ready (res://main.gd:5)\n"
        "-- END OF GDSCRIPT BACKTRACE --\n"
    )
    crash = only(GODOT.replace("OF BACK", "OF C++ BACK") + script)
    (frame,) = crash.threads[0].frames
    assert (len(crash.frames), frame.function, frame.file) == (4, "_ready", "res://main.gd")


def test_a_dump_that_is_cut_at_either_end_is_partial():
    assert only(GODOT[: GODOT.index("[4]")]).partial
    headless = only(GODOT[GODOT.index("[3]") :])
    assert (len(headless.frames), headless.starts_at_top) == (2, False)
