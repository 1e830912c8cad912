from datetime import timedelta

from django.db.models import F

from ingest.issues import merging
from ingest.maintenance.delete import delete_crash, delete_issue
from ingest.maintenance.delete_project import delete_project
from ingest.maintenance.reprocess import Reprocessing
from ingest.maintenance.retention import apply_retention
from ingest.models import Crash, Issue, IssueDay, Project, Trace, Upload
from tests.support.crashes import assert_counts_agree, crash, settle, tombstone, upload


def age(days):
    Upload.objects.update(created_at=F("created_at") - timedelta(days))
    Crash.objects.update(received_at=F("received_at") - timedelta(days))


def prune():
    """Apply retention, and return how many uploads and crashes went."""
    uploads, crashes = Upload.objects.count(), Crash.objects.count()
    apply_retention()
    settle()
    return uploads - Upload.objects.count(), crashes - Crash.objects.count()


def test_deleting_a_crash_takes_its_count_and_upload(project):
    gone = crash(project, tombstone("decode", "private_name", at="2026-01-01 10:00:00+0000"))
    kept = crash(project, tombstone("decode"))
    delete_crash(gone)
    issue = Issue.objects.get()
    assert (issue.count, issue.first_seen, issue.trace) == (1, kept.occurred_at, kept.trace)
    assert list(Upload.objects.all()) == [kept.upload]
    assert not Trace.objects.filter(search_text__contains="private_name").exists()
    assert_counts_agree(project)


def test_an_issue_goes_with_its_last_crash_and_every_copy(project):
    text = tombstone("decode")
    stored = crash(project, text)
    upload(project, f"Again:\n{text}")
    delete_crash(stored)
    assert (Issue.objects.count(), Upload.objects.count()) == (0, 0)
    assert_counts_agree(project)


def test_a_deleted_crash_is_not_revived_from_a_shared_upload(project):
    first, second = upload(project, tombstone("decode") + tombstone("render")).all_crashes()
    delete_crash(first)
    Reprocessing(project, dry_run=False).run(lambda _: None)
    assert list(Crash.objects.all()) == [second]


def test_deleting_an_issue_takes_what_was_merged_into_it(project):
    gone, merged, kept = (crash(project, tombstone(name)) for name in ("a1", "b1", "c1"))
    merging.merge(gone.issue, [merged.issue], None)
    delete_issue(gone.issue)
    assert (Issue.objects.get(), Upload.objects.get()) == (kept.issue, kept.upload)
    assert_counts_agree(project)


def test_deleting_a_project_leaves_the_others(project, other_project):
    crash(project, tombstone("decode"))
    kept = crash(other_project, tombstone("decode"))
    delete_project(project)
    assert (Project.objects.get(), Crash.objects.get()) == (other_project, kept)
    assert (Upload.objects.count(), Trace.objects.count(), Issue.objects.count()) == (1, 1, 1)


def test_retention_is_off_until_set(project):
    crash(project, tombstone("decode"))
    age(5000)
    assert prune() == (0, 0)


def test_retention_prunes_uploads_then_crashes_and_keeps_trends(project, settings):
    settings.CRASHBOARD_KEEP_UPLOADS_DAYS, settings.CRASHBOARD_KEEP_CRASHES_DAYS = 7, 30
    crash(project, tombstone("decode"))
    age(10)
    assert prune() == (1, 0)
    assert Crash.objects.get().report.frames[0].function == "decode"

    age(30)
    recent = crash(project, tombstone("decode"))
    assert prune() == (0, 1)
    assert list(Crash.objects.all()) == [recent]
    assert Issue.objects.get().count == IssueDay.objects.get().count == 2
    assert_counts_agree(project)

    delete_crash(recent)
    assert Issue.objects.get().count == 1
    assert_counts_agree(project)


def test_retention_spares_uploads_that_were_never_read(project, settings):
    settings.CRASHBOARD_KEEP_UPLOADS_DAYS = 1
    upload(project, "text")
    Upload.objects.update(status=Upload.Status.FAILED)
    age(10)
    assert prune() == (0, 0)


def test_a_deleted_crash_is_not_revived_from_a_copy_in_a_shared_upload(project):
    text = tombstone("decode")
    gone = crash(project, text)
    shared = upload(project, text + tombstone("render"))
    delete_crash(gone)
    Reprocessing(project, dry_run=False).run(lambda _: None)
    assert Crash.objects.get().signature.title == "render"

    delete_crash(shared.crashes.get())
    assert not Upload.objects.exists()


def test_a_pruned_crash_is_not_counted_again_from_a_later_copy(project, settings):
    settings.CRASHBOARD_KEEP_CRASHES_DAYS = 30
    text = tombstone("decode")
    crash(project, text)
    age(20)
    upload(project, f"Again:\n{text}")
    age(20)
    assert prune() == (1, 1)
    Reprocessing(project, dry_run=False).run(lambda _: None)
    assert Issue.objects.get().count == 1


def test_a_trace_forgets_the_deleted_crash_that_brought_it(project):
    def report(user):
        return tombstone("decode", device=user, message=f"Cannot open /data/{user}/notes.db")

    gone, kept = crash(project, report("alice")), crash(project, report("bob"))
    assert gone.trace == kept.trace
    delete_crash(gone)
    settle()
    trace = Trace.objects.get()
    assert "alice" not in f"{trace.sample} {trace.resolved} {trace.search_text}"
    assert "/data/bob/" in trace.search_text
    assert Issue.objects.get().pk == kept.issue_id


def test_deleting_its_first_crash_does_not_make_an_issue_news(project):
    first = crash(project, tombstone("decode", "play"))
    watermark = project.latest_serial()
    crash(project, tombstone("decode", "export"))
    delete_crash(first)
    assert Issue.objects.get().serial <= watermark
