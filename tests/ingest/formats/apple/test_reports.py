"""Apple's text reports and .ips files."""

import json
from datetime import UTC, datetime

import pytest

from ingest.crash import Kind, Platform
from ingest.formats.fields.os_versions import is_beta
from tests.ingest.formats.samples import APPLE, IPS, crashes, names, only, refusal

UNCAUGHT = "*** Terminating app due to uncaught exception 'NSRangeException', reason: 'index 3'"
THROWN = (
    "0   CoreFoundation  0x0000000180001000 __exceptionPreprocess + 164\n"
    "1   Notes           0x0000000104012350 -[Page show] + 12\n"
)
BOTH = pytest.mark.parametrize("text", [APPLE, IPS], ids=["crash", "ips"])


@BOTH
def test_facts(text):
    crash = only(text)
    assert (crash.os_name, crash.os_version, crash.os_build, crash.beta) == (
        "iOS",
        "26.4",
        "23E5207q",
        True,
    )
    assert (crash.arch, crash.device, crash.emulator) == ("arm64", "iPhone16,2", False)
    assert (crash.process, crash.pid, crash.app_version) == ("Notes", 812, "2.4")
    assert (crash.exception, crash.signal, crash.code) == (
        "EXC_BAD_ACCESS",
        "SIGSEGV",
        "KERN_INVALID_ADDRESS",
    )
    assert crash.fault_address == 0x18
    assert crash.occurred_at == datetime(2026, 3, 4, 9, 11, 12, 345600, UTC)
    assert crash.registers["pc"] == 0x104011234
    assert not crash.partial


@BOTH
def test_stacks(text):
    crash = only(text)
    top, caller = crash.frames
    assert (top.module, top.function, top.address, top.image_offset) == (
        "Notes",
        None,
        0x104011234,
        0x11234,
    )
    assert top.build_id == "00112233445566778899aabbccddeeff"
    assert (caller.function, caller.function_offset, caller.file, caller.line) == (
        "Canvas.draw()",
        120,
        "Canvas.swift",
        88,
    )
    assert crash.thread_name == "com.example.notes.render"
    assert [(t.name, names(t.frames)) for t in crash.threads] == [("Thread 0", ["mach_msg2_trap"])]


@BOTH
def test_a_simulator_does_not_run_the_hosts_os(text):
    text = text.replace("iPhone OS 26.4", "macOS 26.1").replace("containers", "CoreSimulator")
    crash = only(text)
    assert (crash.emulator, crash.os_name, crash.beta, crash.tags) == (
        True,
        None,
        False,
        {"host_os": "macOS 26.1"},
    )
    runtime = only(text.replace("usr", "Runtimes/iOS 18.2.simruntime"))
    assert (runtime.os_name, runtime.os_version) == ("iOS", "18.2")


@BOTH
def test_a_cut_off_report_gives_what_it_has(text):
    crash = only(text[: text.index("Images") - 20])
    assert (names(crash.frames), crash.partial) == ([None, "Canvas.draw()"], True)


def test_an_ips_without_its_start():
    crash = only(IPS[IPS.index('  "exception"') :])
    assert (crash.signal, len(crash.frames), crash.partial) == ("SIGSEGV", 2, True)


@pytest.mark.parametrize("remark", ["<-- the app", "3 times a day"])
def test_an_ips_with_a_remark_in_it(remark):
    crash = only(IPS.replace('"pid" : 812,', f'"pid" : 812, {remark}'))
    assert crash.frames == only(IPS).frames


def test_an_ips_with_values_of_the_wrong_type():
    body = {
        "procName": "A",
        "usedImages": [7],
        "threads": [{"triggered": 1, "frames": [{"imageIndex": -1}, 3]}],
    }
    assert names(only(json.dumps(body)).frames) == [None, None]


def test_an_ips_exception():
    extra = f'"asi": {json.dumps({"c": ["abort() called"], "cf": [UNCAUGHT]})}, "asiBacktraces": {json.dumps([THROWN])},'
    crash = only(IPS.replace('"pid" : 812,', extra))
    assert crash.message == UNCAUGHT.removeprefix("*** ")
    assert crash.exception_frames[1].image_offset == 0x12350


def test_an_old_ips_is_a_header_and_text():
    assert only('{"bug_type":"109","name":"Notes"}\n' + APPLE) == only(APPLE)


def test_the_layout_of_macos_26():
    incident, rest = APPLE.split("\n", 1)
    moved = rest.replace(
        "Exception Type", f"{incident}\nTriggered by Thread: 1, Dispatch Queue: q\nException Type"
    )
    assert only(moved) == only(APPLE)


def test_a_signed_return_address_is_placed():
    assert (
        only(APPLE.replace("0x0000000104012350", "0x4a2b000104012350")).frames[1].image_offset
        == 0x12350
    )


def test_a_bundle_id_gives_way_to_the_file_name():
    assert only(APPLE.replace("0   Notes  ", "0   com.example.notes  ")).frames[0].module == "Notes"


def test_filler_is_no_fault_address():
    assert (
        only(APPLE.replace("EXC_BAD_ACCESS (SIGSEGV)", "EXC_CRASH (SIGABRT)")).fault_address is None
    )


def test_the_exception_backtrace_stands_beside_the_thread():
    crash = only(
        APPLE.replace(
            "Thread 0:", "Last Exception Backtrace:\n(0x104012350 0x1d0001008)\n\nThread 0:"
        )
    )
    assert [frame.module for frame in crash.exception_frames] == ["Notes", "libsystem_kernel.dylib"]
    assert len(crash.frames) == 2


def test_a_first_throw_stack():
    crash = only(
        f"2026-03-04 10:11:12.345 Notes[812:9] {UNCAUGHT}\n*** First throw call stack:\n(\n{THROWN})\n"
    )
    assert names(crash.frames) == ["__exceptionPreprocess", "-[Page show]"]
    assert (crash.exception_frames, crash.occurred_at.hour) == ([], 10)
    assert "index 3" in crash.message


def test_a_first_throw_stack_of_bare_addresses():
    crash = only(f"{UNCAUGHT}\n*** First throw call stack:\n(0x180001000 0x104012350)\n")
    assert [frame.address for frame in crash.frames] == [0x180001000, 0x104012350]


def test_two_exceptions():
    stack = f"*** First throw call stack:\n{THROWN}"
    found = crashes(f"{UNCAUGHT}\n{stack}{UNCAUGHT.replace('3', '4')}\n{stack}")
    assert [crash.message[-2] for crash in found] == ["3", "4"]


def test_a_crashlytics_export():
    crash = only(
        "# Platform: ios\n# Version: 2.4 (310)\n# OS Version: 18.2.0 (22C152)\n"
        "# Date: Wed Mar 04 2026 10:11:12 GMT+0100 (Central European Standard Time)\n\n"
        "Crashed: com.apple.main-thread\nEXC_BAD_ACCESS KERN_INVALID_ADDRESS 0x0000000000000010\n"
        "0  libobjc.A.dylib  0x1c20 (Missing UUID 00112233445566778899aabbccddeeff)\n"
        "1  Notes            0x12350 Canvas.draw() + 88 (Canvas.swift:88)\n\n"
        "com.example.worker\n0  libsystem_kernel.dylib  0x1008 poll + 8\n"
    )
    assert (crash.os_version, crash.app_version, crash.fault_address) == ("18.2.0", "2.4", 0x10)
    assert crash.occurred_at == datetime(2026, 3, 4, 9, 11, 12, tzinfo=UTC)
    assert [(f.image_offset, f.function_offset, f.line) for f in crash.frames] == [
        (0x1C20, None, None),
        (0x12350, None, 88),
    ]
    assert [thread.name for thread in crash.threads] == ["com.example.worker"]


def test_sentry_prints_android_in_this_layout():
    crash = only(
        "OS Version: Android 13 (TP1A.220624.014)\nException Type: Unknown (SIGSEGV)\n\nThread 0 Crashed:\n"
        "0   libink.so   0x7100011234   [inlined] append\n1   libink.so   0x7100011234   <unknown> + 485331374644\n"
    )
    assert (crash.platform, crash.os_version, crash.signal) == (Platform.ANDROID, "13", "SIGSEGV")
    assert [(f.function, f.is_inlined) for f in crash.frames] == [("append", True), (None, False)]


def test_frames_with_no_addresses():
    assert names(
        only("Thread 0 Crashed:\n0 libsystem_c.dylib abort + 124\n1   My App    main + 8").frames
    ) == ["abort", "main"]


def test_frames_in_a_markdown_table():
    crash = only(
        "| # | In | Name |\n| - | - | - |\n| 0 | liba.so | `f()` |\n| 1 | liba.so | `g()` |"
    )
    assert (crash.os_name, names(crash.frames)) == ("Android", ["f()", "g()"])


def test_a_report_that_ends_in_its_header():
    crash = only(APPLE[: APPLE.index("Exception Type")])
    assert (crash.process, crash.frames, crash.partial) == ("Notes", [], True)


def test_the_idle_threads_of_a_crashlytics_export_are_no_crashes():
    assert refusal(f"#1. Thread\n{THROWN}\n#2. Thread\n{THROWN}")


def test_an_issue_template_states_nothing():
    crash = only(f"OS Version: iOS 17.1\nVersion: 9.9\n\nThread 0 Crashed:\n{THROWN}")
    assert (crash.os_version, crash.app_version, crash.suggested_os_version) == (None, None, "17.1")


def test_idle_threads_are_no_crash():
    assert "lacks the crashed thread" in refusal(f"Thread 3:\n{THROWN}\nThread 4:\n{THROWN}")


@pytest.mark.parametrize(
    ("name", "version", "build", "expected"),
    [
        ("iOS", "26.4", "23E5207q", True),
        ("iOS", "26.4 beta 2", None, True),
        ("iOS", "26.3.1", "23D8133", False),
        ("macOS", "26.3.1", "25D771280a", False),
        ("Android", "14", "UPB2.230407.014", True),
        ("Android", "13", "T3B1.230224.005", True),
        ("Android", "14", "U1B2.230922.013", True),
        ("Android", "13", "TQ3A.230605.012", False),
        ("Android", "14", "UP1A.231005.007", False),
        (None, None, None, False),
    ],
)
def test_betas(name, version, build, expected):
    assert is_beta(name, version, build) is expected


@pytest.mark.parametrize("before", ["exception 'NS", "reason", "'index"])
def test_an_exceptions_message_that_was_wrapped(before):
    wrapped = UNCAUGHT.replace(f" {before}", f"\n{before}")
    crash = only(f"{wrapped}\n*** First throw call stack:\n{THROWN}")
    assert crash.message == UNCAUGHT.removeprefix("*** ")


def test_a_reason_of_several_lines():
    crash = only(f"{UNCAUGHT[:-1]}\nof 2'\nmore output\n*** First throw call stack:\n{THROWN}")
    assert " ".join(crash.message.split()).endswith("reason: 'index 3 of 2'")


def test_a_header_in_other_case_and_with_no_pid():
    crash = only(f"Process: Notes\nException type: EXC_CRASH (SIGABRT)\nCall stack:\n{THROWN}")
    assert (crash.process, crash.pid, crash.signal) == ("Notes", None, "SIGABRT")


def test_an_old_watchdog_report_highlights_its_thread():
    crash = only(
        f"Exception Type: 00000020\nHighlighted Thread: 1\nThread 0:\n{THROWN}Thread 1:\n"
        "0   Notes   0x0000000104012350 spin + 8"
    )
    assert names(crash.frames) == ["spin"]


@pytest.mark.parametrize(
    "heading",
    [
        "Application Specific Information:\nApp hanging for at least 2000 ms.\n\nThread 0 Crashed:",
        "App Hang: The app was terminated while unresponsive\n",
    ],
    ids=["sentry", "bugsnag"],
)
def test_an_sdks_report_of_a_hang(heading):
    crash = only(f"{heading}\n0   Notes   0x104012350 -[Page load] + 12\n")
    assert (crash.kind, names(crash.frames)) == (Kind.HANG, ["-[Page load]"])


def test_bugsnags_fault_above_a_numbered_stack():
    heading = "EXC_BAD_ACCESS: Attempted to dereference garbage pointer 0x8."
    crash = only(f"{heading}\n\n0  Notes +0x2870  -[Page show] (Page.m:9:3)\n")
    assert (crash.exception, crash.fault_address) == ("EXC_BAD_ACCESS", 8)


def test_an_exceptions_name_is_the_message_only_above_a_throw():
    heading = "NSRangeException: index 3"
    assert only(f"{heading}\n\n{THROWN}").message == heading
    assert only(f"{heading}\n\n0   Notes   0x104012350 -[Page load] + 12").message is None


def test_ios_26_names_the_queue_in_the_header():
    header = "Triggered by Thread: 3, Dispatch Queue: sync\nException Type: EXC_CRASH (SIGABRT)"
    assert only(f"{header}\n\nThread 3 Crashed:\n{THROWN}").thread_name == "sync"


def test_a_crashlytics_export_has_offsets_also_with_no_crashed_heading():
    crash = only("# Platform: apple\n\ncom.apple.main-thread\n0  Notes  0x12350 draw + 8\n")
    assert (crash.format, crash.frames[0].image_offset) == ("crashlytics", 0x12350)


def test_crashlytics_threads_without_the_crashed_one():
    stack = "0  libsystem_kernel.dylib  0x1788 kevent + 8\n1  Notes  0x2788 wait + 8\n"
    assert "lacks the crashed thread" in refusal(f"com.apple.a\n{stack}\ncom.apple.b\n{stack}")


@pytest.mark.parametrize("heading", ["Thread 5 Crashed (sync):", "Thread 5 (sync) CRASHED:"])
def test_a_report_that_someone_has_abridged(heading):
    crash = only(
        "Exception: EXC_BAD_ACCESS (SIGSEGV), KERN_INVALID_ADDRESS at 0x10\n\n"
        "Thread 0 (main):\n0   libsystem_kernel.dylib   mach_msg2_trap + 8\n\n"
        f"{heading}\n0   Notes   -[Page save] + 8\n"
    )
    assert (crash.signal, crash.fault_address, crash.thread_name) == ("SIGSEGV", 0x10, "sync")
    assert names(crash.frames) == ["-[Page save]"]
    assert [thread.name for thread in crash.threads] == ["Thread 0: main"]
