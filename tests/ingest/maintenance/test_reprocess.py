from dataclasses import replace
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from ingest import formats
from ingest.issues import triage
from ingest.issues.corrections import correct_crash
from ingest.maintenance import reprocess
from ingest.maintenance.reprocess import LEASE_TIME, Reprocessing
from ingest.models import Crash, Issue, Upload
from ingest.uploads.full_report import full_report
from tests.support.crashes import assert_counts_agree, crash, settle, tombstone, upload


def run_again(*options):
    output = StringIO()
    call_command("reprocess", "--project", "app", *options, stdout=output)
    return output.getvalue()


@pytest.fixture
def older_reader(monkeypatch):
    """Make the readers worse until `monkeypatch.undo()`, as those of an older release were."""
    read = formats.read

    def install(worsen):
        monkeypatch.setattr(formats, "read", lambda *arguments: worsen(read(*arguments)))

    return install


def without_top_frame(reading):
    return replace(reading, crashes=[replace(c, frames=c.frames[1:]) for c in reading.crashes])


def test_nothing_changes_when_nothing_is_new(project):
    crash(project, tombstone("decode"), tags={"model": "small"})
    assert "changed signature: 0; read differently: 0; newly found: 0" in run_again()


def test_a_dry_run_shows_the_moves_and_writes_nothing(project):
    for _ in range(2):
        crash(project, tombstone("check", "decode"))
    project.skip_patterns = "check"
    project.save()
    assert "APP-1 check -> decode (2 crashes)" in run_again("--dry-run")
    assert Issue.objects.get().title == "check"
    assert "APP-1 check -> decode (2 crashes)" in run_again()
    assert Issue.objects.get().title == "decode"


def test_a_better_reader_keeps_ids_corrections_and_triage(project, older_reader, monkeypatch):
    older_reader(without_top_frame)
    stored = crash(project, tombstone("decode", "play"))
    correct_crash(stored, {"device": "Test rig"})
    triage.set_status(stored.issue, "resolved", None)
    triage.comment(stored.issue, "Done", None)
    watermark = project.latest_serial()
    monkeypatch.undo()

    assert "APP-1 play -> decode (1 crash)" in run_again()

    now, issue = Crash.objects.get(), Issue.objects.get()
    assert (now.pk, now.report.device, len(now.report.frames)) == (stored.pk, "Test rig", 2)
    assert (issue.pk, issue.title, issue.status) == (stored.issue_id, "decode", "resolved")
    assert issue.history().last().text == "Done"
    assert issue.serial <= watermark
    assert_counts_agree(project)


def test_an_emptied_issue_joins_the_one_that_took_its_crashes(project, older_reader, monkeypatch):
    older_reader(without_top_frame)
    misread = crash(project, tombstone("decode", "play"))
    monkeypatch.undo()
    right = crash(project, tombstone("decode", "play"))

    run_again()

    issue = Issue.objects.live().get()
    assert (issue.pk, issue.title, issue.count) == (misread.issue_id, "decode", 2)
    assert Issue.objects.get(pk=right.issue_id).survivor() == issue
    assert_counts_agree(project)


def test_a_new_format_rescues_a_rejected_upload(project, older_reader, monkeypatch):
    older_reader(lambda reading: replace(reading, crashes=[], detail="Unknown."))
    upload(project, tombstone("decode"))
    monkeypatch.undo()
    assert "newly found: 1" in run_again()
    assert (Upload.objects.get().status, Issue.objects.get().count) == ("processed", 1)
    assert "newly found: 0" in run_again()


def test_history_without_uploads_is_regrouped_too(project):
    crash(project, tombstone("check", "decode"))
    Upload.objects.all().delete()
    project.skip_patterns = "check"
    project.save()
    assert "APP-1 check -> decode (1 crash)" in run_again()


def test_a_build_that_a_later_correction_dropped_stays_dropped(project):
    stored = crash(project, tombstone("decode"))
    correct_crash(stored, {"os_build": "AP9Z"})
    assert correct_crash(stored, {"os_version": "16"}).report.os_build is None
    assert "read differently: 0" in run_again()


def test_two_stored_crashes_may_turn_out_to_have_one_identity(project, older_reader, monkeypatch):
    older_reader(
        lambda reading: replace(
            reading, crashes=[replace(c, identity=None, process=None) for c in reading.crashes]
        )
    )
    for _ in range(2):
        upload(project, tombstone("decode", pid=77))
    monkeypatch.undo()
    assert "read differently: 2" in run_again()
    assert Crash.objects.exclude(identity=None).count() == 1
    assert_counts_agree(project)


def test_an_interrupted_run_leaves_no_stack_in_the_wrong_issue(project, older_reader, monkeypatch):
    older_reader(without_top_frame)
    crash(project, tombstone("decode", "play"))
    monkeypatch.undo()
    settle()

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Reprocessing(project, dry_run=False).run(interrupt)
    settle()
    assert Issue.objects.get().title == "decode"


@pytest.mark.parametrize("finisher", ["worker", "second run"])
def test_a_killed_run_is_finished_later(project, older_reader, monkeypatch, finisher):
    older_reader(without_top_frame)
    crash(project, tombstone("decode", "play"))
    monkeypatch.undo()
    settle()
    # All that a run has committed when it is killed after its first batch.
    Reprocessing(project, dry_run=False)._reread(project.uploads.all())

    if finisher == "worker":
        later = timezone.now() + LEASE_TIME
        monkeypatch.setattr(timezone, "now", lambda: later)
        settle()
    else:
        run_again()

    assert Issue.objects.get().title == "decode"
    assert_counts_agree(project)


def test_workers_leave_the_stacks_of_a_long_run_alone(project, older_reader, monkeypatch):
    older_reader(without_top_frame)
    for _ in range(5):
        crash(project, tombstone("decode", "play"))
    monkeypatch.undo()
    settle()
    monkeypatch.setattr(reprocess, "BATCH_SIZE", 1)

    def work_a_while_later(_):
        later = timezone.now() + LEASE_TIME * 0.4
        monkeypatch.setattr(timezone, "now", lambda: later)
        settle()
        assert Issue.objects.get().title == "play"

    Reprocessing(project, dry_run=False).run(work_a_while_later)
    assert Issue.objects.get().title == "decode"


def test_a_full_report_is_never_that_of_a_neighbour(project, older_reader, monkeypatch):
    older_reader(lambda reading: replace(reading, crashes=reading.crashes[1:]))
    stored = crash(project, tombstone("decode") + tombstone("render"))
    monkeypatch.undo()
    assert full_report(stored) is None
    run_again()
    assert full_report(Crash.objects.get(pk=stored.pk)).frames[0].function == "render"
