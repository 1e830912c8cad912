import json
from datetime import UTC, datetime

import pytest

from ingest.formats import ReportLimits
from tests.ingest.formats.samples import crashes, only, refusal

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


def test_a_hang_is_no_crash():
    hang = diagnostic().replace('"exceptionType": 1, "signal": 10', '"hangDuration": "4 sec"')
    assert "no crash diagnostics" in refusal(payload(hang, key="hangDiagnostics"))
