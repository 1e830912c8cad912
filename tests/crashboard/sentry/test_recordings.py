"""Requests that sentry-native and Crashpad really made, from the route to their frames."""

import json

import pytest

from ingest import pipeline
from ingest.formats.sentry import envelope
from ingest.models import Crash, Issue, Upload
from ingest.releases.queries import SessionTotals, session_totals
from tests.support import needs
from tests.support.builds import add_builds
from tests.support.crashes import assert_counts_agree, settle

RECORDED_KEY = "0123456789abcdef0123456789abcdef"
OWN_MODULES = ("libcrashy.so", "crashy", "padcrash")


@pytest.fixture
def cases():
    return needs.corpus("../cases/sdk")


@pytest.fixture
def replay(client, dsn, settings):
    settings.CRASHBOARD_MAX_SESSION_AGE_DAYS = 36_500

    def send(file):
        request = json.loads(file.read_text().replace(RECORDED_KEY, dsn.key))
        headers = {name.lower(): value for name, value in request["headers"].items()}
        path = request["path"].replace("/api/1/", f"/api/{dsn.project_id}/")
        body = file.with_suffix(".body").read_bytes()
        response = client.generic("POST", path, body, headers["content-type"], headers=headers)
        assert response.status_code == 200, (file, response.content)

    return send


def calls(frame):
    """The compiler's `.cold` is no part of a function's name."""
    return [
        f"{call.function.removesuffix('.cold')} {call.file.rpartition('/')[2]}:{call.line}"
        for call in (*frame.inlined, frame)
    ]


@pytest.mark.parametrize("builds_come", ["before", "after"])
def test_every_recording_gives_the_frames_of_our_own_code(cases, replay, project, builds_come):
    expected = json.loads((cases / "expected.json").read_text())
    builds = [cases / "program" / name for name in OWN_MODULES]
    if builds_come == "before":
        add_builds(*builds)
    uploads = {}
    for name, case in expected.items():
        replay(cases / name / case["request"])
        uploads[name] = Upload.objects.latest("created_at")
    pipeline.process_pending()
    if builds_come == "after":
        add_builds(*builds)
    settle()

    for name, case in expected.items():
        true_calls = [
            [call.replace(".cold", "") for call in frame["llvm_symbolizer"]]
            for frame in case["frames"]
            if frame["module"] in OWN_MODULES and frame["llvm_symbolizer"] != ["_start ??:0"]
        ]
        report = uploads[name].all_crashes().get().report
        own = [f for f in report.frames if f.module in OWN_MODULES and f.function != "_start"]
        assert [calls(frame) for frame in own] == true_calls, name
        assert report.app_version == "1.2.0", name
    assert_counts_agree(project)


@pytest.mark.parametrize("order", [1, -1], ids=["event first", "dump first"])
def test_an_event_with_no_stack_and_its_dump_may_arrive_apart(cases, send, project, order):
    add_builds(cases / "program/libcrashy.so")
    whole = envelope.split((cases / "native-breakpad-segv/01.body").read_bytes())
    for item in whole.items[::order]:
        assert send(envelope.write(whole.headers, [item])).status_code == 200
        pipeline.process_pending()
    settle()

    report = Crash.objects.get().report
    assert calls(report.frames[0])[0] == "read_pixel libcrashy.c:6"
    assert (report.signal, report.app_version) == ("SIGSEGV", "1.2.0")
    assert report.tags["environment"] == "production"
    assert [issue.count for issue in Issue.objects.filter(merged_into=None)] == [1]
    assert_counts_agree(project)


def test_all_recordings_sent_twice_and_backwards_count_once(cases, replay, project, discarded):
    files = sorted(cases.glob("*/[0-9]*.json"))
    for file in (*files, *reversed(files)):
        replay(file)
    pipeline.process_pending()

    assert Crash.objects.count() == Upload.objects.count() == 10
    assert session_totals(project, ("app_version",)) == {
        ("1.2.0",): SessionTotals(20, crashed=8, abnormal=1)
    }
    assert discarded() == {"message": 2}
