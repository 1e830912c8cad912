"""The thread's name in the trace hash, and the traces that release 0.1.0 stored without it."""

import pytest

from ingest.grouping import old_trace_hash
from ingest.maintenance.delete import delete_crash
from ingest.maintenance.reprocess import Reprocessing
from ingest.uploads.full_report import full_report
from tests.support.crashes import assert_counts_agree, crash, settle, tombstone, upload

#: What release 0.1.0 gave an `abort` on any queue.
OLD_HASH = "78ad9258d78f8afd59003c87bb6c9072"


def abort(queue, slide=0, thread=3):
    return (
        f"* thread #{thread}, queue = '{queue}', stop reason = signal SIGABRT\n"
        f"  * frame #0: {0x180001000 + slide:#018x} libsystem_c.dylib`abort + 8\n"
        f"    frame #1: {0x181002000 + slide:#018x} libc++abi.dylib`std::terminate() + 8\n"
        f"    frame #2: {0x182003000 + slide:#018x} libdispatch.dylib`_dispatch_client_callout + 8\n"
    )


@pytest.fixture
def old_crashes(project, monkeypatch):
    """One upload with aborts on two queues, stored in one trace as release 0.1.0 did."""
    with monkeypatch.context() as patch:
        patch.setattr("ingest.uploads.read.hash_trace", old_trace_hash)
        uploaded = upload(
            project, f"{abort('sync')}\n(lldb) run\n{abort('camera', slide=0x8000, thread=4)}"
        )
    project.traces.update(has_old_hash=True)
    assert project.traces.get().digest == OLD_HASH
    return list(uploaded.all_crashes().order_by("position"))


def test_aborts_on_two_queues_are_two_issues(project):
    titles = [crash(project, abort(queue)).issue.title for queue in ("", "sync", "camera")]
    assert titles == [
        "Abort with no specific frame",
        "Abort with no specific frame, on thread sync",
        "Abort with no specific frame, on thread camera",
    ]


def test_deleting_a_crash_leaves_its_siblings_key(project):
    def on_the_main_thread():
        text = tombstone("abort", signal="6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------")
        return crash(project, text.replace("name: main", "name: renamed"))

    first, second = on_the_main_thread(), on_the_main_thread()
    key = second.signature.key
    delete_crash(first)
    settle()
    assert project.traces.get().signature.key == key


@pytest.mark.parametrize("queue", ["sync", "camera"])
def test_a_recurrence_lands_in_its_old_issue_and_is_no_news(project, old_crashes, queue):
    serial = project.latest_serial()
    again = crash(project, abort(queue, slide=0x4000))
    assert (again.issue_id, again.trace_id) == (old_crashes[0].issue_id, old_crashes[0].trace_id)
    assert project.latest_serial() == serial


def test_the_full_report_of_an_old_crash_opens(old_crashes):
    assert [full_report(each).thread_name for each in old_crashes] == ["sync", "camera"]


def test_reprocessing_parts_the_queues_for_good(project, old_crashes):
    Reprocessing(project, dry_run=False).run(lambda count: None)
    settle()

    sync, camera = project.crashes.order_by("position")
    assert sync.issue_id != camera.issue_id
    assert old_crashes[0].issue_id in (sync.issue_id, camera.issue_id)
    assert crash(project, abort("camera", slide=0x4000)).issue_id == camera.issue_id
    assert not project.traces.filter(has_old_hash=True).exists()
    assert_counts_agree(project)
