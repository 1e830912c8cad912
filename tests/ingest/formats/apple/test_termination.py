"""Termination reasons, simulated faults, and the caller of a null pointer."""

import pytest

from ingest.crash import Kind, Termination
from tests.ingest.formats.samples import APPLE, IPS, names, only, refusal
from tests.support.kills import IDLE, LOADING, WATCHDOG_TEXT, ips, killed, text_report

PRIVACY = (
    "This app has crashed because it attempted to access privacy-sensitive data without a usage "
    "description. The app's Info.plist must contain an NSCameraUsageDescription key."
)
MISSING = "Library not loaded: @rpath/Ink.framework/Ink"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Namespace SPRINGBOARD, Code 0x8badf00d", Termination("SPRINGBOARD", 0x8BADF00D)),
        ("Namespace RUNNINGBOARD, Code 3735883980 ", Termination("RUNNINGBOARD", 0xDEAD10CC)),
        ("RUNNINGBOARD 0xdead10cc", Termination("RUNNINGBOARD", 0xDEAD10CC)),
        ("Namespace <0xF>, Code 0xdead10cc", Termination("<0xF>", 0xDEAD10CC)),
        ("RUNNINGBOARD; [3735883980]", Termination("RUNNINGBOARD", 0xDEAD10CC)),
        ("CODESIGNING 2 Invalid Page", Termination("CODESIGNING", 2)),
        ("DYLD, [0x4] Symbol missing", Termination("DYLD", 4)),
        ("SIGNAL 6 Abort trap: 6", None),
        ("Namespace SIGNAL, Code 0xb", None),
    ],
)
def test_the_spellings_of_a_reason(line, expected):
    assert only(text_report(f"Termination Reason: {line}")).termination == expected


@pytest.mark.parametrize("gap", ["\n", "\n\n"], ids=["as written", "double-spaced"])
def test_a_reason_of_several_lines(gap):
    lines = [
        "Termination Reason: FRONTBOARD 2343432205",
        WATCHDOG_TEXT,
        "ProcessVisibility: Background",
    ]
    crash = only(text_report(gap.join(lines), "", "It happens daily."))
    assert crash.termination == Termination("FRONTBOARD", 0x8BADF00D, "scene-update", False)
    assert crash.causes == ["FRONTBOARD 2343432205", " ".join(lines[1:])]


def test_a_kill_by_jetsam_is_one_for_memory():
    crash = only(ips({"namespace": "JETSAM", "code": 7}, IDLE))
    assert (crash.kind, crash.termination.reason) == (Kind.MEMORY, "per-process-limit")


def test_a_watchdog_kill_of_ios_9():
    lines = [
        "Exception Codes: 0x000000008badf00d",
        "Exception Note:  SIMULATED (this is NOT a crash)",
        "Application Specific Information:",
        "com.example.notes failed to scene-create after 19.6s",
    ]
    crash = only(text_report(*lines, fault="00000020"))
    assert crash.termination == Termination(None, 0x8BADF00D, "scene-create")


def test_a_watchdog_kill_has_the_main_thread_whichever_was_triggered():
    text = only(text_report("Termination Reason: FRONTBOARD 2343432205"))
    assert (names(text.frames), len(text.threads)) == (["mach_msg2_trap"], 1)
    assert "Model.load()" in names(only(killed(0x8BADF00D, LOADING, IDLE, triggered=1)).frames)


@pytest.mark.parametrize(
    "report",
    [
        ips({"namespace": "TCC", "code": 0, "details": [PRIVACY]}, IDLE),
        text_report("Termination Reason: TCC 0", PRIVACY),
        text_report("Termination Reason: TCC 0", "", PRIVACY.replace(" must", "\nmust")),
        text_report(f"Termination Reason: TCC, {PRIVACY}"),
    ],
)
def test_a_missing_usage_description_is_the_message(report):
    crash = only(report)
    assert (crash.message, crash.termination.reason) == (PRIVACY, "NSCameraUsageDescription")


@pytest.mark.parametrize("reason", [MISSING, "symbol not found in flat namespace '_ink_draw'"])
def test_the_loaders_reason_is_the_message(reason):
    termination = {"namespace": "DYLD", "code": 1, "reasons": [reason, "Referenced from: Notes"]}
    text = text_report("Termination Reason: DYLD 1 Library missing", reason, "Referenced from: x")
    assert only(ips(termination, IDLE)).message == only(text).message == reason


@pytest.mark.parametrize(
    "report",
    [
        IPS.replace('"name":"Notes"}', '"name":"Notes","is_simulated":1}', 1),
        IPS.replace('"pid" :', '"isSimulated" : 1,\n  "pid" :'),
        APPLE + "\nFull Report\n" + IPS.replace('"pid" :', '"isSimulated" : 1,\n  "pid" :'),
    ],
    ids=["header", "body", "translated"],
)
def test_a_simulated_fault_is_no_crash(report):
    assert "the process ran on" in refusal(report)


def null_call_as_text(link):
    text = APPLE.replace(
        "Notes                         \t0x0000000104011234 0x104000000 + 70196",
        "???  \t0x0000000000000000 0x0 + 0",
    )
    return text.replace("pc: 0x0000000104011234", f"pc: 0x0000000000000000 lr: {link:#018x}")


def null_call_as_ips(link):
    text = IPS.replace('{"imageOffset":70196,"imageIndex":0}', '{"imageOffset":0,"imageIndex":2}')
    text = text.replace('kernel.dylib"}\n', 'kernel.dylib"},{"base":0,"size":0}\n')
    registers = f'"pc":{{"value":0}},"lr":{{"value":{link},"symbol":"Pen.press()"}}'
    return text.replace('"pc":{"value":4362146356}', registers)


@pytest.mark.parametrize("report", [null_call_as_text, null_call_as_ips])
@pytest.mark.parametrize(
    ("link", "offsets"),
    [
        (0x104000800, [None, 0x800, 0x12350]),
        (0x5A2F_8001_0400_0800, [None, 0x800, 0x12350]),
        (0x104012350, [None, 0x12350]),
        (0x5A2F_8001_0401_2350, [None, 0x12350]),
        (0x9000, [None, 0x12350]),
    ],
    ids=["lost", "signed", "listed", "listed and signed", "in no image"],
)
def test_the_caller_of_a_null_pointer_is_in_the_link_register(report, link, offsets):
    assert [frame.image_offset for frame in only(report(link)).frames] == offsets


def test_the_caller_has_the_name_of_its_register():
    crash = only(null_call_as_ips(0x104000800))
    assert names(crash.frames) == [None, "Pen.press()", "Canvas.draw()"]
    assert "link register" in crash.notes[0]


def test_a_reason_that_repeats_the_signal_is_no_cause():
    assert only(text_report("Termination Reason: SIGNAL 6 Abort trap: 6")).causes == []


def test_the_watchdogs_event_on_a_line_of_its_own():
    reason = "Termination Reason: FRONTBOARD 2343432205\nWatchdogEvent: process-exit"
    assert only(text_report(reason)).termination.reason == "process-exit"
