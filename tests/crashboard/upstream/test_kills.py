"""The issues, findings and owners of apps that the system ended."""

from itertools import combinations

import pytest

from crashboard.upstream.findings.rules import findings_for
from crashboard.upstream.issue_report import build_issue_report
from crashboard.upstream.owners import chain
from ingest.crash import Addressing, Crash
from ingest.grouping import hash_trace, sign
from tests.ingest.formats.samples import APPLE, only
from tests.support.crashes import crash as store
from tests.support.kills import (
    IDLE,
    JETSAM,
    LOADING,
    RUN_LOOP,
    WATCHDOG_TEXT,
    exit_info,
    ips,
    jetsam,
    killed,
    process,
    text_report,
)

WATCHDOG, LOCK, HEAT = 0x8BADF00D, 0xDEAD10CC, 0xC00010FF
HIGH_WATER = "(Limit 120 MB) Crossed High Water Mark"
RESOURCE_STOP = "EXC_RESOURCE RESOURCE_TYPE_MEMORY (limit=2098 MB, unused=0x0)"
LLDB_FRAME = "  * frame #0: 0x0000000104011234 Notes`load + 8"
UNNAMED_IDLE = ["libsystem_kernel.dylib", "CoreFoundation", "GraphicsServices", "Notes", "dyld"]


def privacy(key):
    return ips({"namespace": "TCC", "details": [f"Info.plist must contain an {key} key"]}, IDLE)


def jettisoned(state, reason, name="Notes", **sizes):
    return jetsam(process(name, state, reason=reason, **sizes))


REPORTS = {
    "Watchdog kill in Model.load": killed(WATCHDOG, LOADING),
    "Watchdog kill with the main thread idle": killed(WATCHDOG, IDLE),
    "Killed for holding a file lock": killed(LOCK, IDLE),
    "Killed for holding a file lock in Model.load": killed(LOCK, LOADING),
    "Killed because the device was too hot": killed(HEAT, IDLE),
    "Killed by the system (FRONTBOARD 0xabc)": killed(0xABC, IDLE),
    "Killed for a missing NSCameraUsageDescription": privacy("NSCameraUsageDescription"),
    "Killed for a missing NSMotionUsageDescription": privacy("NSMotionUsageDescription"),
    "Killed in the foreground for exceeding its memory limit": JETSAM,
    "Killed in the background for exceeding its memory limit": jettisoned(
        "audio", "per-process-limit"
    ),
    "Killed in the foreground when the device ran low on memory": jettisoned(
        "frontmost", "vm-pageshortage"
    ),
    "Killed in the background when the device ran low on memory": exit_info(importance=400),
}


@pytest.mark.parametrize("title", REPORTS)
def test_titles(title):
    assert sign(only(REPORTS[title])).title == title


def test_each_reason_is_an_issue_and_a_trace_of_its_own():
    for first, second in combinations(map(only, REPORTS.values()), 2):
        assert sign(first).key != sign(second).key
        assert hash_trace(first) != hash_trace(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (killed(HEAT, IDLE), killed(HEAT, LOADING)),
        (killed(WATCHDOG, IDLE), killed(WATCHDOG, UNNAMED_IDLE)),
        (killed(WATCHDOG, LOADING), killed(WATCHDOG, ["CoreML compile", *LOADING])),
        (killed(LOCK, IDLE), ips({"namespace": "RUNNINGBOARD", "code": LOCK}, IDLE)),
        (JETSAM, jettisoned("frontmost", "per-process-limit", pages=7)),
        (
            APPLE,
            APPLE.replace(
                "Triggered", "Termination Reason: SIGNAL 11 Segmentation fault\nTriggered"
            ),
        ),
    ],
)
def test_what_does_not_split_an_issue(first, second):
    assert sign(only(first)).key == sign(only(second)).key


def test_an_extension_has_an_issue_of_its_own():
    widget = jettisoned("frontmost", "per-process-limit", name="NotesWidget")
    assert sign(only(widget)).key != sign(only(JETSAM)).key


@pytest.mark.parametrize(
    ("report", "kinds"),
    [
        (killed(WATCHDOG, LOADING), ["watchdog"]),
        (killed(WATCHDOG, IDLE), ["watchdog", "idle_stack"]),
        (killed(WATCHDOG, [*IDLE[:3], "Notes Sync.wait()", *RUN_LOOP]), ["watchdog"]),
        (killed(HEAT, IDLE), ["terminated"]),
        (text_report("Termination Reason: CODESIGNING 2 Invalid Page"), ["terminated"]),
        (text_report("Termination Reason: DYLD 1 Library missing"), ["terminated"]),
        (text_report("Termination Reason: LIBXPC 3", fault="EXC_CRASH (SIGABRT)"), []),
        (JETSAM, ["out_of_memory"]),
        (text_report(f"Exception Message: {HIGH_WATER}", fault="EXC_RESOURCE"), ["out_of_memory"]),
        (text_report("Exception Message: (Limit 150/sec)", fault="EXC_RESOURCE"), []),
        (f"* thread #1, stop reason = {RESOURCE_STOP}\n{LLDB_FRAME}", ["out_of_memory"]),
    ],
)
def test_findings(report, kinds):
    assert [finding.kind for finding in findings_for(only(report))] == kinds


def test_the_app_answers_for_blocking_its_main_thread_in_apples_code():
    first, *_, last = chain(only(killed(WATCHDOG, LOADING)))
    assert (first.function, last.name) == ("Model.load", "Apple")


@pytest.mark.parametrize(
    "report",
    [
        killed(WATCHDOG, IDLE),
        killed(WATCHDOG, UNNAMED_IDLE),
        killed(WATCHDOG, ["CoreML compile", *RUN_LOOP]),
        killed(HEAT, LOADING),
        ips({"namespace": "DYLD", "code": 1}, ["dyld dyld4::prepare"], signal="SIGABRT"),
    ],
)
def test_a_stack_that_does_not_show_the_cause_blames_nobody(report):
    (owner,) = chain(only(report))
    assert owner.function is None
    assert owner.name != "Apple"


def test_a_jump_to_zero_with_no_stack_is_a_null_call():
    crash = Crash("ips", Addressing.LOADED, signal="SIGSEGV", fault_address=0, registers={"pc": 0})
    assert findings_for(crash)[0].text == "A null function pointer was called."


def test_each_kill_of_a_trace_keeps_its_own_footprint(project):
    small = store(project, exit_info(pss=102_400).encode())
    large = store(project, exit_info(pid=4200).encode())

    assert small.trace == large.trace
    assert "100 MB" in findings_for(small.report)[0].evidence
    assert "900 MB" in findings_for(large.report)[0].evidence


def test_the_upstream_report_does_not_name_the_app(project):
    termination = {"namespace": "FRONTBOARD", "code": WATCHDOG, "reasons": [WATCHDOG_TEXT]}
    stored = store(project, ips(termination, LOADING).encode())

    document = build_issue_report(stored.issue).report

    assert document.startswith("## `Watchdog kill in Model.load")
    assert "scene-update" in document
    assert "com.example.notes" not in document
