import json
from datetime import UTC, datetime

import pytest

from ingest.crash import Kind
from ingest.formats import ReportLimits
from tests.ingest.formats.samples import crashes, only, refusal

UUID = "00112233-4455-6677-8899-AABBCCDDEEFF"
METADATA = {
    "osVersion": "iPhone OS 26.4 (23E246)",
    "deviceType": "iPhone16,2",
    "appVersion": "2.4",
    "platformArchitecture": "arm64e",
    "exceptionType": 1,
    "signal": 10,
    "virtualMemoryRegionInfo": "0x18 is not in any region.",
}


def diagnostic(depth=2, offset=0x1234):
    frame = (
        '{"binaryName":"Notes","binaryUUID":"00112233-4455-6677-8899-AABBCCDDEEFF",'
        f'"address":{0x104001234},"offsetIntoBinaryTextSegment":{offset},"subFrames":['
    )
    idle = f'{{"threadAttributed":false,"callStackRootFrames":[{frame}]}}]}}'
    crashed = f'{{"threadAttributed":true,"callStackRootFrames":[{frame * depth}{"]}" * depth}]}}'
    return f'{{"diagnosticMetaData":{json.dumps(METADATA)},"callStackTree":{{"callStacks":[{idle},{crashed}]}}}}'


def payload(*diagnostics, key="crashDiagnostics"):
    return f'{{"timeStampEnd":"2026-03-04 10:11:12 +0000","{key}":[{",".join(diagnostics)}]}}'


def test_a_payload():
    first, second = crashes(payload(diagnostic(2), diagnostic(3)))
    assert (len(first.frames), len(first.threads), len(second.frames)) == (2, 1, 3)
    assert (first.os_name, first.os_version, first.arch, first.app_version) == (
        "iOS",
        "26.4",
        "arm64",
        "2.4",
    )
    assert (first.exception, first.signal, first.fault_address) == (
        "EXC_BAD_ACCESS",
        "SIGBUS",
        0x18,
    )
    assert first.occurred_at == datetime(2026, 3, 4, 10, 11, 12, tzinfo=UTC)


@pytest.mark.parametrize("offset", [0x1234, 0x104000000], ids=["offset", "load address"])
def test_both_meanings_of_the_offset(offset):
    top = only(diagnostic(offset=offset)).frames[0]
    assert (top.module, top.image_offset, top.build_id) == (
        "Notes",
        0x1234,
        "00112233445566778899aabbccddeeff",
    )


def test_a_stack_deeper_than_python_recurses():
    crash = only(payload(diagnostic(1000)))
    assert crash.notes == ["Only the top 512 of 1,000 frames are kept (CRASHBOARD_MAX_FRAMES)."]


@pytest.mark.parametrize(
    ("depth", "limits"), [(1100, ReportLimits()), (20, ReportLimits(max_json_depth=30))]
)
def test_the_depth_limit(depth, limits):
    assert "CRASHBOARD_MAX_JSON_DEPTH" in refusal(payload(diagnostic(depth)), limits)


def entry(name, offset, samples=1, *callees):
    return {
        "binaryName": name,
        "binaryUUID": UUID,
        "offsetIntoBinaryTextSegment": offset,
        "sampleCount": samples,
        "subFrames": list(callees),
    }


def tree(*roots, **fields):
    return {"callStacks": [{"threadAttributed": True, "callStackRootFrames": roots}], **fields}


def offsets(crash):
    return [frame.image_offset for frame in crash.frames]


SAMPLED = tree(
    entry("dyld", 1, 9, entry("Notes", 2, 9, entry("Notes", 3, 2), entry("Notes", 4, 7)))
)
HANG = json.dumps({"callStackTree": SAMPLED, "diagnosticMetaData": {"hangDuration": "4 sec"}})


@pytest.mark.parametrize("text", [HANG, payload(HANG, key="hangDiagnostics")])
def test_a_hang_has_the_stack_that_was_sampled_most(text):
    crash = only(text)
    assert (crash.kind, crash.message) == (Kind.HANG, "Hang duration: 4 sec")
    assert offsets(crash) == [4, 2, 1]


def test_a_hang_that_is_written_top_first():
    stack = tree(entry("Notes", 2, 1, entry("dyld", 1)))
    text = json.dumps({"hangDiagnostics": [{"callStackTree": stack}]})
    assert offsets(only(text)) == [2, 1]


def test_a_payload_with_a_crash_and_a_hang():
    text = f'{{"crashDiagnostics":[{diagnostic()}],"hangDiagnostics":[{HANG}]}}'
    assert [crash.kind for crash in crashes(text)] == [Kind.NATIVE, Kind.HANG]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda stack: {"cpuExceptionDiagnostics": [{"callStackTree": stack}]},
        lambda stack: {"appLaunchDiagnostic": {"callStackTree": stack}},
        lambda stack: {"callStackTree": stack, "diagnosticMetaData": {"writesCaused": "2 GB"}},
    ],
)
def test_what_the_app_survived_is_no_crash(wrap):
    assert "no crash diagnostics" in refusal(json.dumps(wrap(tree(entry("Notes", 1)))))


def test_a_bare_tree():
    crash = only(json.dumps(tree(entry("Notes", 2, 1, entry("dyld", 1)))))
    assert (crash.kind, offsets(crash), crash.partial) == (Kind.NATIVE, [2, 1], True)


def test_a_bare_tree_of_samples_may_be_anything():
    assert "Upload the whole diagnostic" in refusal(json.dumps(SAMPLED))


def test_a_watchdog_kill_has_the_main_thread():
    reason = "<RBSTerminateContext| domain:10 code:0x8BADF00D explanation:scene-create watchdog transgression"
    crash = only(diagnostic(3).replace('"signal"', f'"terminationReason": "{reason}", "signal"'))
    assert (crash.termination.is_watchdog, crash.termination.reason) == (True, "scene-create")
    assert (len(crash.frames), len(crash.threads[0].frames)) == (1, 3)


def report_of_ios_27(key, **fields):
    frame = {"binaryUUID": UUID, "offsetIntoBinaryTextSegment": 0x40, "subFrames": []}
    stacks = {
        "binaryInfo": [{"uuid": UUID, "name": "Notes"}],
        "callStackThreads": [{"threadAttributed": True, "rootFrames": [frame]}],
    }
    environment = {
        "osVersion": {"platform": "iOS", "number": "27.0", "buildNumber": "24A300"},
        "deviceType": "iPhone18,1",
        "applicationVersion": "2.4",
    }
    return json.dumps(
        {
            "timeRange": {"begin": 800_000_000, "end": 800_000_060},
            "environment": environment,
            key: {"callStackTree": stacks, **fields},
        }
    )


def test_a_crash_of_ios_27():
    crash = only(report_of_ios_27("crashDiagnostic", signal=11, exceptionType=1))
    assert (crash.signal, crash.frames[0].module, offsets(crash)) == ("SIGSEGV", "Notes", [0x40])
    assert (crash.os_version, crash.os_build, crash.app_version) == ("27.0", "24A300", "2.4")
    assert crash.occurred_at == datetime(2026, 5, 9, 6, 14, 20, tzinfo=UTC)


def test_the_other_deaths_of_ios_27():
    hang = only(report_of_ios_27("hangDiagnostic", hangDuration={"value": 2.5, "unit": "s"}))
    killed = only(report_of_ios_27("crashDiagnostic", terminationCategory="watchdog"))
    memory = only(report_of_ios_27("memoryExceptionDiagnostic"))
    assert (hang.kind, hang.message) == (Kind.HANG, "Hang duration: 2.5 s")
    assert killed.termination.is_watchdog
    assert (memory.kind, memory.termination.reason) == (Kind.MEMORY, "per-process-limit")
