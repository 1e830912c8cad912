"""A minidump that came before its builds is walked again when they arrive."""

import uuid

import pytest
from django.core.management import call_command
from django.utils import timezone

from ingest.crash import Trust
from ingest.issues import triage
from ingest.issues.corrections import correct_crash
from ingest.maintenance.delete import delete_crash
from ingest.models import Crash, Issue, LackedBuild, Walk
from ingest.traces.outdated import find_outdated, is_up_to_date
from ingest.uploads.walk_again import walk_pending
from symbols.base.errors import OutageError
from symbols.base.jobs import WAITING
from symbols.builds.catalog import StoredCatalog
from tests.support import envelopes
from tests.support.archives import zipped
from tests.support.builds import add_builds
from tests.support.crashes import assert_counts_agree, crash, settle, upload
from tests.support.minidumps import SEGV_STACK, objcopy, true_dump


@pytest.fixture(autouse=True)
def counts_stay_exact(project):
    yield
    assert_counts_agree(project)


@pytest.fixture
def segv():
    return true_dump()


def another(dump):
    return dump.changed(report_id=uuid.uuid4())


def store_builds(dump):
    add_builds(*dump.builds.own)
    settle()


def reread(stored):
    return Crash.objects.get(pk=stored.pk)


def unwound_functions(stored):
    frames = reread(stored).report.frames
    named = [frame.function for frame in frames if frame.trust is not Trust.SCAN]
    return named[: len(SEGV_STACK)]


def test_dumps_from_before_and_after_the_builds_end_in_one_issue(project, segv):
    early = crash(project, another(segv))
    assert unwound_functions(early) != SEGV_STACK

    store_builds(segv)
    late = crash(project, another(segv))

    assert unwound_functions(early) == unwound_functions(late) == SEGV_STACK
    issue = Issue.objects.get()
    assert (issue.pk, issue.count, issue.title) == (early.issue_id, 2, "read_pixel")
    assert project.traces.count() == 1


def test_what_people_decided_and_corrected_stays(project, member, segv):
    stored = crash(project, segv.data)
    triage.set_status(stored.issue, "resolved", member)
    triage.assign(stored.issue, member, member)
    correct_crash(stored, {"device": "Bench phone"})

    store_builds(segv)

    stored = reread(stored)
    assert unwound_functions(stored) == SEGV_STACK
    assert stored.facts.device == "Bench phone"
    issue = Issue.objects.get()
    assert (issue.status, issue.regressed_at, issue.assignee) == ("resolved", None, member)


def test_a_note_that_asks_for_a_build_goes_even_if_no_frame_changes(project, segv):
    thread = segv.dump.threads[0]
    registers = thread.registers | {"lr": 0, "x29": 0}
    emptied = thread._replace(registers=registers, stack=bytes(len(thread.stack)))
    stored = crash(project, segv.changed(threads=[emptied]))
    assert "no unwind data" in stored.report.notes[0]

    store_builds(segv)

    assert reread(stored).trace_id == stored.trace_id
    assert reread(stored).report.notes == []


def test_the_binary_brings_the_unwind_data_that_its_debug_file_lacked(project, segv):
    stored = crash(project, segv.data)
    add_builds(*(objcopy(file, "--only-keep-debug") for file in segv.builds.own))
    settle()
    assert unwound_functions(stored)[0] == SEGV_STACK[0]
    assert unwound_functions(stored) != SEGV_STACK

    add_builds(*(objcopy(file, "--strip-all") for file in segv.builds.own))
    settle()
    assert unwound_functions(stored) == SEGV_STACK


def test_two_bugs_that_looked_alike_inside_libc_come_apart(project):
    dumps = [true_dump(how="abort"), true_dump(how="free")]
    first, second = [crash(project, another(dump)) for dump in dumps]

    add_builds(*dumps[0].builds)
    settle()

    assert reread(first).issue != reread(second).issue
    assert [issue.count for issue in Issue.objects.all()] == [1, 1]


def test_a_build_that_no_walk_lacked_starts_none(project, segv):
    crash(project, segv.data)
    add_builds(*true_dump("x86_64").builds.own)
    find_outdated()
    assert walk_pending() == 0


def test_a_walk_lacks_only_what_is_still_missing(project, segv):
    crash(project, segv.data)
    add_builds(*segv.builds)
    assert not is_up_to_date(project)
    settle()
    assert is_up_to_date(project)
    assert not LackedBuild.objects.exists()


def test_each_dump_of_an_archive_is_walked_but_a_deleted_one_stays_deleted(project, segv):
    received = upload(project, zipped({f"{n}.dmp": another(segv) for n in range(13)}))
    deleted, *kept = received.crashes.all()
    delete_crash(deleted)

    store_builds(segv)

    assert set(project.crashes.all()) == set(kept)
    assert [unwound_functions(each) for each in kept] == [SEGV_STACK] * 12


def test_deleting_a_crash_deletes_its_walk(project, segv):
    delete_crash(crash(project, segv.data))
    assert not Walk.objects.exists()
    store_builds(segv)
    assert not project.crashes.exists()


@pytest.mark.parametrize("dump_first", [True, False])
def test_a_dump_that_came_apart_from_its_event_becomes_the_richer(project, segv, dump_first):
    event = envelopes.event()
    items = [envelopes.item("event", event), envelopes.dump(segv.data)]
    for item in reversed(items) if dump_first else items:
        upload(project, envelopes.envelope(item, event_id=event["event_id"]))
    stored = project.crashes.get()

    store_builds(segv)

    assert project.crashes.get() == stored
    assert unwound_functions(stored) == SEGV_STACK
    assert reread(stored).facts.app_version == "1.2.0"


def test_a_walk_waits_for_an_outage_to_end(project, segv, monkeypatch):
    def unreachable(catalog, build_id):
        raise OutageError("The storage does not answer.")

    stored = crash(project, segv.data)
    add_builds(*segv.builds.own)
    find_outdated()
    with monkeypatch.context() as patch:
        patch.setattr(StoredCatalog, "image", unreachable)
        walk_pending()
    walk = Walk.objects.get()
    assert (walk.status, walk.detail, walk.attempts) == ("pending", WAITING, 0)

    Walk.objects.update(due_at=timezone.now())
    settle()
    assert unwound_functions(stored) == SEGV_STACK


def test_reprocessing_finds_a_walked_dump_unchanged(project, segv):
    stored = crash(project, segv.data)
    store_builds(segv)
    trace_id = reread(stored).trace_id

    call_command("reprocess")
    settle()

    assert project.crashes.get().trace_id == trace_id
