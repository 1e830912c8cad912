import gzip
import uuid

import pytest

from ingest import pipeline
from ingest.models import Crash, Issue, Trace, Upload
from ingest.uploads.receive import receive_upload
from ingest.uploads.store import store_crashes
from symbols.base import jobs
from symbols.base.errors import EmptyError, TooLargeError
from symbols.builds.catalog import StoredCatalog
from tests.support.crashes import assert_counts_agree, backtrace, crash, settle, tombstone, upload


def test_crashes_with_the_same_top_frame_share_an_issue(project):
    first = crash(project, tombstone("decode", "play"))
    same_stack = crash(project, tombstone("decode", "play", os="16"))
    other_caller = crash(project, tombstone("decode", "export"))
    other_bug = crash(project, tombstone("render", "play"))

    assert first.issue == same_stack.issue == other_caller.issue != other_bug.issue
    assert first.trace == same_stack.trace != other_caller.trace
    issue = Issue.objects.get(pk=first.issue_id)
    assert (issue.short_id, issue.title, issue.library) == ("APP-1", "decode", "libapp.so")
    assert (issue.count, issue.signal, issue.trace) == (3, "SIGSEGV", first.trace)
    assert_counts_agree(project)


def test_projects_share_nothing(project, other_project):
    text = tombstone("decode")
    assert crash(project, text).issue != crash(other_project, text).issue


def test_one_batch_of_first_crashes_makes_one_issue(project):
    for caller in ("play", "play", "export"):
        receive_upload(project, [tombstone("decode", caller).encode()])
    assert pipeline.process_pending() == 3
    assert (project.issues.get().count, Trace.objects.count()) == (3, 2)
    assert_counts_agree(project)


def test_a_batch_of_many_frames_is_stored_in_portions(project, monkeypatch):
    monkeypatch.setattr(pipeline, "PORTION_FRAMES", 3)
    texts = [tombstone("decode", "play"), "No crash.", tombstone("decode"), tombstone("render")]
    uploads = [receive_upload(project, [text.encode()])[0] for text in texts]
    lease = jobs.Lease(uuid.uuid4(), uploads)
    portions = pipeline.read_in_portions(lease, uploads, project, StoredCatalog())
    assert [len(portion.uploads) for portion in portions] == [3, 1]
    pipeline.process_pending()
    states = Upload.objects.order_by("created_at").values_list("status", flat=True)
    assert list(states) == ["processed", "rejected", "processed", "processed"]
    assert_counts_agree(project)


def test_a_file_may_hold_several_crashes(project):
    received = upload(project, gzip.compress((tombstone("decode") + tombstone("render")).encode()))
    assert [c.signature.title for c in received.all_crashes()] == ["decode", "render"]


def test_each_crash_keeps_its_own_addresses(project):
    first = crash(project, backtrace("___lldb_unnamed_symbol7", "run"))
    second = crash(project, backtrace("___lldb_unnamed_symbol9", "run", slide=0x8000))
    assert first.trace == second.trace
    top = second.report.frames[0]
    assert (top.address, top.raw_function) == (0x104008000, "___lldb_unnamed_symbol9")
    assert first.report.frames[0].address == 0x104000000


def test_an_upload_with_no_crash_is_kept_with_the_reason(project):
    received = upload(project, "The app is slow on Tuesdays.")
    assert received.status == Upload.Status.REJECTED
    assert "No native crash" in received.detail
    assert received.data == b"The app is slow on Tuesdays."


def test_a_crash_with_an_identity_counts_once(project):
    text = tombstone("decode", pid=77)
    first, second = upload(project, text), upload(project, f"Seen again:\n\n{text}")
    assert second.status == Upload.Status.PROCESSED
    assert second.all_crashes().get() == first.all_crashes().get()
    assert project.issues.get().count == 1


def test_copies_within_one_batch_count_once(project):
    text = tombstone("decode", pid=77)
    copies = [receive_upload(project, [(prose + text).encode()])[0] for prose in ("", "Hi\n")]
    pipeline.process_pending()
    assert [Upload.objects.get(pk=copy.pk).all_crashes().count() for copy in copies] == [1, 1]
    assert Crash.objects.count() == 1


def test_a_whole_copy_replaces_one_that_was_cut_off(project):
    cut = upload(project, tombstone(pid=77))
    before = cut.all_crashes().get()
    whole = crash(project, tombstone("decode", "play", pid=77))
    settle()
    assert whole.pk == before.pk
    assert Upload.objects.get(pk=cut.pk).all_crashes().get() == whole
    issue = Issue.objects.live().get()
    assert (issue.title, issue.count) == ("decode", 1)
    assert Issue.objects.get(pk=before.issue_id).survivor() == issue
    assert_counts_agree(project)


def test_crashes_without_an_identity_all_count(project):
    for _ in range(2):
        upload(project, backtrace("run"))
    assert project.issues.get().count == 2


def test_a_worker_that_lost_its_claim_writes_nothing(project, monkeypatch):
    receive_upload(project, [backtrace("run").encode()])
    analyse = pipeline.analyse_new_stacks

    def overtaken(*arguments):
        monkeypatch.undo()
        jobs.requeue(Upload.objects.all())
        pipeline.process_pending()
        return analyse(*arguments)

    monkeypatch.setattr(pipeline, "analyse_new_stacks", overtaken)
    pipeline.process_pending()
    assert Crash.objects.count() == 1
    assert_counts_agree(project)


def test_an_upload_that_fails_blocks_no_other(project, monkeypatch):
    store = store_crashes

    def fussy(project, uploaded, analyses):
        stored = store(project, uploaded, analyses)
        if any(each.upload.name == "bad" for each in uploaded):
            raise ValueError("no good")
        return stored

    monkeypatch.setattr(pipeline, "store_crashes", fussy)
    for name in ("before", "bad", "after"):
        receive_upload(project, [tombstone(name).encode()], name=name)
    pipeline.process_pending()

    states = dict(Upload.objects.values_list("name", "status"))
    assert states == {"before": "processed", "bad": "failed", "after": "processed"}
    assert Crash.objects.count() == 2
    assert_counts_agree(project)


def test_a_repeat_is_the_same_bytes_and_fields(project):
    def receive(data=b"text", **options):
        return receive_upload(project, [data], **options)

    first, is_new = receive(metadata={"device": "a"})
    assert is_new
    assert receive(metadata={"device": "a"}) == (first, False)
    assert receive(metadata={"device": "b"})[1]
    keyed, _ = receive(idempotency_key="k")
    assert receive(b"other", idempotency_key="k") == (keyed, False)
    assert receive(idempotency_key="l")[1]


def test_a_repeat_retries_a_failed_upload(project):
    receive_upload(project, [b"text"])
    jobs.finish(Upload.objects.all(), Upload.Status.FAILED, "broke")
    assert receive_upload(project, [b"text"])[0].status == Upload.Status.PENDING


@pytest.mark.parametrize(
    ("data", "error", "words"),
    [
        (b"", EmptyError, "empty"),
        (b"x" * 1001, TooLargeError, "CRASHBOARD_MAX_UPLOAD_BYTES"),
        (gzip.compress(b"x" * 1001), TooLargeError, "CRASHBOARD_MAX_UPLOAD_BYTES"),
    ],
    ids=["empty", "large", "large once unpacked"],
)
def test_refusals_name_their_cause(project, settings, data, error, words):
    settings.CRASHBOARD_MAX_UPLOAD_BYTES = 1000
    with pytest.raises(error, match=words):
        receive_upload(project, [data])
    assert not Upload.objects.exists()


def test_hostile_text_is_stored(project):
    name = "f" * 5000
    text = tombstone(f"0000000000001000  /data/{name}.so ({name}+4)", device=name, message="a\0b")
    stored = crash(project, text.encode().replace(b"main", b"\xff\xfe"))
    assert stored.report.frames[0].function.startswith("fff")
    assert_counts_agree(project)


@pytest.mark.parametrize(
    ("size", "batches"), [(1_000, [3]), (454_000, [2, 1]), (2_000_000, [1, 1, 1])]
)
def test_larger_uploads_go_in_smaller_batches(project, monkeypatch, size, batches):
    sizes, process = [], pipeline.process

    def count_and_process(lease):
        sizes.append(len(lease.jobs))
        process(lease)

    monkeypatch.setattr(pipeline, "MIDDLE_BATCH_SIZE", 2)
    monkeypatch.setattr(pipeline, "process", count_and_process)
    for number in range(3):
        receive_upload(project, [b"%PDF" + b"%d" % number * size])
    assert pipeline.process_pending() == 3
    assert sizes == batches
