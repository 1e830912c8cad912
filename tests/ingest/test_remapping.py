"""Java crashes and their R8 mappings, through the pipeline."""

import uuid

from ingest.crash import FrameStatus, InlinedCall
from ingest.models import Crash
from ingest.traces.missing_builds import missing_builds
from ingest.uploads.full_report import full_report
from tests.support import java_app
from tests.support.builds import add_builds
from tests.support.crashes import assert_counts_agree, crash, settle

RESOLVED, REPORTED = FrameStatus.RESOLVED, FrameStatus.REPORTED


def test_a_late_mapping_repairs_frames_exceptions_and_the_issue(project, signed_in, viewer):
    first = crash(project, java_app.event())
    crash(project, java_app.event(wrapper="Stopped again"))
    top, _, system = first.report.frames
    assert (top.function, top.status) == ("a.a.a", FrameStatus.MISSING_BUILD)
    assert system.status is REPORTED
    (missing,) = missing_builds(project)
    assert (missing.build_id, missing.needs, missing.crashes) == (java_app.BUILD_ID, "mapping", 2)
    page = signed_in(viewer).get("/projects/app/missing-builds/").text
    assert f"mapping.txt under the name {java_app.BUILD_ID}.txt" in page

    add_builds(java_app.MAPPING, name=java_app.NAME, app_version="3.0")
    settle()

    first, second = Crash.objects.order_by("pk")
    for report in (first.report, full_report(first)):
        assert [frame.function for frame in report.frames] == java_app.FUNCTIONS
        assert [frame.status for frame in report.frames] == [RESOLVED, RESOLVED, REPORTED]
        top = report.frames[0]
        assert (top.raw_function, top.file, top.line) == ("a.a.a", "Player.kt", 40)
        assert top.inlined == [InlinedCall("com.example.Checks.require", "Preconditions.kt", 11)]
        assert report.exception == "com.example.NoTrackException"
        assert report.causes == ["com.example.PlaybackException: The queue stopped"]
    assert second.report.causes == ["com.example.PlaybackException: Stopped again"]
    assert "NoTrackException" in first.issue.title
    assert first.facts.app_version == "3.0"
    assert missing_builds(project) == []
    assert_counts_agree(project)


def test_one_bug_in_two_obfuscations_is_one_issue(project):
    other = uuid.UUID(int=7)
    renamed = java_app.MAPPING.read_bytes().replace(b"-> a.a:", b"-> x.y:")
    add_builds(java_app.MAPPING, name=java_app.NAME)
    add_builds(renamed, name=f"{other}.txt")
    first = crash(project, java_app.event())
    second = crash(project, java_app.event([("x.y", "a", 2), *java_app.STACK[1:]], str(other)))
    assert first.issue == second.issue


def test_an_ambiguous_frame_lists_its_candidates(project):
    add_builds(java_app.MAPPING, name=java_app.NAME)
    (frame,) = crash(project, java_app.event([("a.a", "b", None)])).report.frames
    assert (frame.function, frame.status) == ("com.example.Player.b", FrameStatus.AMBIGUOUS)
    assert "com.example.Player.pause, com.example.Player.resume" in frame.reason


def test_an_app_that_is_not_obfuscated_lacks_nothing(project):
    report = crash(project, java_app.event(mapping=None)).report
    assert {frame.status for frame in report.frames} == {REPORTED}
    assert missing_builds(project) == []
