"""What happens to issues when symbols arrive or the rules change."""

from datetime import timedelta

import pytest

from ingest import pipeline
from ingest.issues import merging, triage
from ingest.issues.corrections import choose_build, correct_crash
from ingest.issues.signals import split_off
from ingest.models import Crash, Issue, IssueFacet
from ingest.traces.missing_builds import missing_builds
from ingest.traces.outdated import is_up_to_date
from symbols.builds.delete import delete_build
from symbols.models import Build
from tests.support import crashy
from tests.support.crashes import add_build, assert_counts_agree, crash, settle, tombstone


@pytest.fixture(autouse=True)
def counts_stay_exact(project):
    yield
    assert_counts_agree(project)


@pytest.fixture
def handed_on():
    pairs = []

    def note(home, part, **_):
        pairs.append((home.pk, part.pk))

    split_off.connect(note)
    yield pairs
    split_off.disconnect(note)


def skip(project, patterns):
    project.skip_patterns = patterns
    project.save()
    settle()


def issue_of(stored):
    return Crash.objects.get(pk=stored.pk).issue


def test_late_symbols_name_an_issue_and_keep_what_people_added(project, member):
    stored = crash(project, crashy.tombstone())
    triage.set_status(stored.issue, "resolved", member)
    triage.comment(stored.issue, "Fixed by the bounds check", member)
    assert stored.signature.provisional
    assert [(m.build_id, m.crashes) for m in missing_builds(project)] == [(crashy.BUILD_ID, 1)]

    add_build(crashy.UNSTRIPPED)

    issue = Issue.objects.get()
    assert (issue.pk, issue.title) == (stored.issue_id, issue.signatures.get().title)
    assert "crashy::" in issue.title
    assert (issue.status, issue.regressed_at, issue.count) == ("resolved", None, 1)
    assert issue.history().last().text == "Fixed by the bounds check"
    assert [f.function for f in Crash.objects.get().report.frames] == crashy.FUNCTIONS
    assert missing_builds(project) == []


def test_late_symbols_join_two_addresses_in_one_function(project, no_joining):
    top, *callers = crashy.PCS[1:]
    old = crash(project, crashy.tombstone([top, *callers], pid=1))
    triage.set_status(old.issue, "resolved", None)
    watermark = project.latest_serial()
    new = crash(project, crashy.tombstone([top + 4, *callers], pid=2))
    assert old.issue != new.issue

    add_build(crashy.UNSTRIPPED)

    issue = Issue.objects.live().get()
    assert (issue.pk, issue.count, issue.status, issue.regressed_at) == (
        old.issue_id,
        2,
        "open",
        None,
    )
    assert Issue.objects.get(pk=new.issue_id).survivor() == issue
    assert issue.serial <= watermark


def test_a_build_that_arrives_during_resolution_is_not_missed(project, monkeypatch):
    analyse = pipeline.analyse_new_stacks

    def then_a_build_arrives(*arguments):
        analyses = analyse(*arguments)
        add_build(crashy.UNSTRIPPED)
        return analyses

    monkeypatch.setattr(pipeline, "analyse_new_stacks", then_a_build_arrives)
    crash(project, crashy.tombstone())
    assert not is_up_to_date(project)
    settle()
    assert "crashy::" in Issue.objects.get().title


def test_deleting_a_build_takes_its_names_back(project):
    add_build(crashy.UNSTRIPPED)
    stored = crash(project, crashy.tombstone())
    delete_build(Build.objects.get())
    settle()
    assert issue_of(stored) == stored.issue
    assert Crash.objects.get().report.frames[0].status == "missing_build"


def test_crashes_inherit_the_app_version_of_their_build(project):
    crash(project, crashy.tombstone(pid=1))
    crash(project, crashy.tombstone(pid=2), app_version="1.0")
    add_build(crashy.UNSTRIPPED, app_version="2.0")
    crash(project, crashy.tombstone(pid=3))
    versions = IssueFacet.objects.filter(key="app_version").values_list("value", "count")
    assert dict(versions) == {"1.0": 1, "2.0": 2}


@pytest.mark.parametrize(("shipped_in", "status"), [("2.1", "open"), ("1.9", "resolved")])
def test_a_late_build_shows_whether_a_crash_was_a_regression(project, shipped_in, status):
    issue = crash(project, crashy.tombstone(pid=1), app_version="1.0").issue
    triage.set_status(issue, "resolved", None, resolved_in="2.0")
    later = crash(project, crashy.tombstone(pid=2))
    Issue.objects.update(resolved_at=later.occurred_at - timedelta(hours=1))
    add_build(crashy.UNSTRIPPED, app_version=shipped_in)
    issue.refresh_from_db()
    assert (issue.status, bool(issue.regressed_at)) == (status, status == "open")


def test_a_second_copy_adds_the_facts_that_the_first_lacked(project):
    text = tombstone("decode")
    crash(project, text, app_version="5.0")
    again = crash(project, text, app_version="6.0", tags={"unit": "npu"})
    assert (again.environment.app_version, again.environment.tags) == ("5.0", ["unit:npu"])
    assert again.issue.count == again.issue.facets.get(key="tag").count == 1


def test_an_inherited_app_version_stays_when_the_build_ships_again(project):
    crash(project, crashy.tombstone(pid=1), app_version="2.0")
    add_build(crashy.UNSTRIPPED, app_version="2.0")
    crash(project, crashy.tombstone(pid=2))
    correct_crash(crash(project, crashy.tombstone(pid=3)), {"app_version": "1.9"})
    add_build(crashy.UNSTRIPPED, app_version="2.1")
    versions = Crash.objects.order_by("pk").values_list("environment__app_version", flat=True)
    assert list(versions) == ["2.0", "2.0", "1.9"]
    counted = IssueFacet.objects.filter(key="app_version").values_list("value", "count")
    assert dict(counted) == {"2.0": 2, "1.9": 1}


def test_a_second_build_that_fits_makes_an_inference_ambiguous(project):
    crash(project, crashy.lldb_backtrace())

    def top():
        return Crash.objects.get().report.frames[0]

    add_build(crashy.DYLIB)
    add_build(crashy.DSYM_FILE)
    assert (top().status, top().function) == ("inferred", crashy.FUNCTIONS[0])
    add_build(crashy.PATCHED_DYLIB)
    assert (top().status, top().function) == ("ambiguous", None)

    with pytest.raises(triage.TriageError, match="not among those that fit"):
        choose_build(Crash.objects.get().trace, "libcrashy.dylib", crashy.BUILD_ID)
    choose_build(Crash.objects.get().trace, "libcrashy.dylib", crashy.UUID)
    settle()
    assert top().function == crashy.FUNCTIONS[0]
    assert Issue.objects.live().count() == 1


def test_on_a_split_the_largest_part_keeps_the_issue(project, member, handed_on):
    small = crash(project, tombstone("check", "render"))
    large = [crash(project, tombstone("check", "decode")) for _ in range(2)][-1]
    original = triage.assign(triage.set_status(small.issue, "ignored", None), member, None)
    watermark = project.latest_serial()

    skip(project, "check")

    assert (issue_of(large), issue_of(large).title) == (original, "decode")
    part = issue_of(small)
    assert (part.title, part.count, part.status, part.assignee) == ("render", 1, "ignored", member)
    assert handed_on == [(original.pk, part.pk)]
    assert max(part.serial, issue_of(large).serial) <= watermark


def test_a_part_that_stays_loses_the_issue_to_a_larger_one(project):
    skip(project, "helper")
    stays = crash(project, tombstone("decode"))
    moves = [crash(project, tombstone("helper", "decode")) for _ in range(2)][-1]
    assert moves.issue == stays.issue
    skip(project, "")
    assert (issue_of(moves), issue_of(moves).title) == (moves.issue, "helper")
    assert (issue_of(stays).title, issue_of(stays).count) == ("decode", 1)


def test_a_pending_announcement_is_not_swallowed(project):
    watermark = project.latest_serial()
    crash(project, tombstone("check", "render"))
    crash(project, tombstone("check", "decode"))
    skip(project, "check")
    assert Issue.objects.live().filter(serial__gt=watermark).count() == 2


def test_a_manual_merge_outlives_regrouping(project):
    kept = crash(project, tombstone("decode"))
    merged = crash(project, tombstone("check", "render"))
    merging.merge(kept.issue, [merged.issue], None)
    skip(project, "check")
    assert issue_of(merged) == kept.issue
    assert merging.unmerge(merged.issue, None).title == "render"


def test_a_weak_signature_passes_nothing_on(project, handed_on):
    weak = crash(project, tombstone(pid=5))
    assert weak.signature.weak
    triage.set_status(weak.issue, "ignored", None)
    crash(project, tombstone("decode", pid=5))
    settle()
    assert (issue_of(weak).title, issue_of(weak).status) == ("decode", "open")
    assert handed_on == []


def test_a_part_inherits_from_its_own_issue_not_from_the_one_that_is_joined(project, handed_on):
    triage.set_status(crash(project, tombstone("decode")).issue, "ignored", None)
    small = crash(project, tombstone("check", "render"))
    for _ in range(2):
        crash(project, tombstone("check", "decode"))

    skip(project, "check")

    part = issue_of(small)
    assert (part.title, part.status) == ("render", "open")
    assert handed_on == [(small.issue_id, part.pk)]
