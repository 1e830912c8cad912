"""Three real crashes, from the upload to the issue, its chart and its owner."""

import re

from ingest.models import Crash
from tests.support import needs, npm
from tests.support.crashes import add_build, crash

SME = "android/logcat-threadtime-in-issue.txt"
BNNS = "apple/lldb-bt-unnamed-system-frames.txt"


def get(client, stored, what):
    return client.get(f"/api/v1/issues/{stored.issue_id}/{what}/").json()


def owners(client, stored):
    return [target["name"] for target in get(client, stored, "upstream")["targets"]]


def test_the_sme_crash(project, with_token):
    stored = crash(project, needs.corpus(SME).read_bytes())
    report = stored.report
    assert (report.os_name, report.os_version, report.signal) == ("Android", "16", "SIGILL")
    assert (len(report.frames), stored.issue.title) == (23, "kai_get_sme_vector_length_u8")
    expected = ["Android Emulator", "KleidiAI", "XNNPACK", "ExecuTorch", "react-native-executorch"]
    assert owners(with_token("read"), stored) == expected


def test_its_library_restores_the_names_after_the_fact(project, other_project):
    text = needs.corpus(SME).read_text()
    printed = crash(other_project, text).report.frames
    nameless = re.sub(r"(libexecutorch_jni\.so \(offset \w+\)) \(.*\) (\(BuildId)", r"\1 \2", text)
    stored = crash(project, nameless)
    assert stored.report.frames[0].function is None

    add_build(npm.binary(npm.EXECUTORCH))

    repaired = Crash.objects.get(pk=stored.pk)
    restored = [
        (ours.function, ours.function_offset) == (theirs.function, theirs.function_offset)
        for ours, theirs in zip(repaired.report.frames, printed, strict=True)
        if theirs.function and theirs.module == "libexecutorch_jni.so"
    ]
    assert restored == [True] * 10
    assert (repaired.issue_id, repaired.issue.title) == (
        stored.issue_id,
        "kai_get_sme_vector_length_u8",
    )


def test_the_bnns_crash_is_one_issue_on_two_os_versions(project, with_token):
    text = needs.corpus(BNNS).read_text()
    rebuilt = re.sub(r"symbol(\d+)", lambda m: f"symbol{int(m[1]) + 211}", text)
    rebuilt = re.sub(r"0x([0-9a-f]+)", lambda m: f"0x{int(m[1], 16) + 0x1235A4:016x}", rebuilt)
    first = crash(project, text, os_version="26.4")
    assert crash(project, rebuilt, os_version="26.5").issue == first.issue
    assert first.issue.title == "BNNSGraphContextExecute_v2"

    client = with_token("read")
    assert [s["os_version"] for s in get(client, first, "trend")["series"]] == ["26.4", "26.5"]
    assert (
        get(client, first, "upstream")["targets"][0]["url"]
        == "https://feedbackassistant.apple.com/"
    )


def test_the_disassembly_belongs_to_litert(project, with_token):
    other = crash(project, needs.corpus(BNNS).read_bytes())
    stored = crash(project, needs.corpus("apple/xcode-disassembly-two-functions.txt").read_bytes())
    assert stored.issue != other.issue
    assert [frame.module for frame in stored.report.frames] == ["ExampleKit"] * 2
    assert "LiteRT" in owners(with_token("read"), stored)[0]
