import pytest

from ingest.crash import Platform
from tests.ingest.formats.samples import names, only, refusal


@pytest.mark.parametrize(
    "line",
    [
        "/app/liba.so:4660 draw(int)",
        "/app/base.apk!/lib/liba.so:4660 - draw(int)",
        "at draw(int)(/app/liba.so:4660)",
    ],
)
def test_bugsnag_on_android(line):
    crash = only(
        f"**SIGSEGV** in **MainActivity**\nSegmentation violation\n\n  {line}\n  /src/a.cpp:7 run"
    )
    assert (crash.format, crash.os_name, crash.signal) == ("bugsnag", "Android", "SIGSEGV")
    assert [(f.module, f.image_offset, f.function, f.line) for f in crash.frames] == [
        ("liba.so", 0x1234, "draw(int)", None),
        (None, None, "run", 7),
    ]


@pytest.mark.parametrize(
    "stack",
    [
        '  ?, in strlen\n  File "Page.swift", line 7, in Page.show',
        "  libsystem_c   0x180001000  strlen\n  My App   0x104001000  Page.show (Page.swift:7)",
    ],
)
def test_sentry_issue_text(stack):
    crash = only(
        f"EXC_BAD_ACCESS: title >\nAttempted to dereference garbage pointer 0x18.\n{stack}"
    )
    assert (crash.format, crash.platform, crash.fault_address) == ("sentry", Platform.APPLE, 0x18)
    assert (names(crash.frames), crash.frames[1].line) == (["strlen", "Page.show"], 7)


def test_frames_as_addr2line_spells_them():
    crash = only("SIGSEGV Segmentation violation\n  ink::draw() at ??:?\n  run at /src/a.cpp:7")
    assert [(f.function, f.file, f.line) for f in crash.frames] == [
        ("ink::draw()", None, None),
        ("run", "/src/a.cpp", 7),
    ]
    assert refusal("SIGSEGV again\nI think that it fails at a.cpp:7")


def test_crashlytics_repeats_the_line_after_the_name():
    crash = only("Crashed: Thread: SIGSEGV  0x0000000000000000\n  at draw + 62(pen.c:62)")
    assert (crash.os_name, names(crash.frames), crash.frames[0].line) == ("Android", ["draw"], 62)


def test_crashlytics_gives_the_address_after_the_signals_code():
    crash = only(
        "Crashed: main\nSIGBUS BUS_ADRALN 0x0000000000000007\n0  libink.so  0x1234 draw + 4"
    )
    assert (crash.code, crash.fault_address) == ("BUS_ADRALN", 7)


def test_crashlytics_other_reports_are_no_native_crashes():
    assert "Java" in refusal("Fatal Exception: q7.b: no ink\n  at q7.a.run(Pen.java:7)")
    assert "ANR" in refusal("Work (native):tid=9 systid=4242\n  at q7.a.run(Pen.java:7)")


def test_source_lines_with_no_heading_are_no_crash():
    assert refusal("src/a.cpp:7 warning: unused variable\nsrc/b.cpp:9 note: declared here")


@pytest.mark.parametrize("between", [" ", ":", ":0 - "])
def test_bugsnag_on_ios(between):
    crash = only(
        "EXC_BAD_ACCESS Attempted to dereference garbage pointer 0x18.\n"
        f"  /usr/lib/libobjc.A.dylib{between}_objc_msgSend\n  Notes/Page.m:12:9 -[Page show]\n"
        f"  Frameworks/UIKit.framework/UIKit{between}UIApplicationMain\n  Notes{between}main\n"
        "Seen twice\n"
    )
    assert [(frame.module, frame.function, frame.line) for frame in crash.frames] == [
        ("libobjc.A.dylib", "objc_msgSend", None),
        (None, "-[Page show]", 12),
        ("UIKit", "UIApplicationMain", None),
        ("Notes", "main", None),
    ]


@pytest.mark.parametrize(
    ("heading", "kind", "message"),
    [
        ("**App Hang** in **Page.m:64**", "hang", None),
        ("App Hanging: App hanging for at least 2000 ms.", "hang", None),
        ("**NSRangeException** in **Page.m:64**", "native", "NSRangeException"),
        ("NSRangeException: index 3", "native", "NSRangeException: index 3"),
    ],
)
def test_hangs_and_exceptions_on_ios(heading, kind, message):
    crash = only(f"{heading}\n\n    /src/Page.m:64 - -[Page show]\n")
    assert (crash.kind, crash.message, crash.frames[0].line) == (kind, message, 64)


def test_a_long_name_that_runs_into_sentrys_address():
    crash = only("EXC_BAD_ACCESS\n  notes-for-everyone-ios0x100116c90  draw (Page.swift:3)\n")
    assert (crash.frames[0].module, crash.frames[0].line) == ("notes-for-everyone-ios", 3)
