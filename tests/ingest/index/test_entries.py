"""The index follows whatever happens to signatures. `test_undo.py` checks it at random too."""

import pytest

from ingest.index.search import load_outlines
from ingest.issues import merging
from ingest.maintenance.delete import delete_crash, delete_issue
from ingest.maintenance.delete_project import delete_project
from ingest.maintenance.reprocess import Reprocessing
from ingest.models import Crash, IndexEntry, Posting, Project
from tests.support import crashy
from tests.support.crashes import add_build, crash, settle, tombstone
from tests.support.index import assert_index_agrees


def indexed_names(stored):
    """Return the calls that this crash's signature is indexed by."""
    signature_id = Crash.objects.get(pk=stored.pk).trace.signature_id
    return [call.name for call in load_outlines([signature_id])[signature_id].outline.calls]


def skip(project, patterns):
    project.skip_patterns = patterns
    project.save()
    settle()
    assert_index_agrees(project)


def test_a_signature_is_indexed_by_its_first_stack_until_that_is_deleted(project):
    first = crash(project, tombstone("decode", "play"))
    second = crash(project, tombstone("decode", "seek"))
    assert indexed_names(second) == ["decode", "play"]

    delete_crash(first)

    assert indexed_names(second) == ["decode", "seek"]
    assert_index_agrees(project)


def test_late_symbols_put_names_in_place_of_addresses(project):
    stored = crash(project, crashy.tombstone())
    assert set(indexed_names(stored)) == {None}

    add_build(crashy.UNSTRIPPED)

    assert "crashy::read_tensor" in indexed_names(stored)
    assert_index_agrees(project)


def test_an_outline_that_changes_under_the_same_key_is_replaced(project):
    stored = crash(project, tombstone("decode", "trace", "play"))
    skip(project, "trace")
    assert Crash.objects.get().trace.signature_id == stored.trace.signature_id
    assert indexed_names(stored) == ["decode", "play"]


def test_both_parts_of_a_split_are_indexed_and_one_entry_is_left_when_it_is_undone(project):
    first = crash(project, tombstone("check", "decode"))
    second = crash(project, tombstone("check", "render"))
    skip(project, "check")
    assert (indexed_names(first), indexed_names(second)) == (["decode"], ["render"])
    skip(project, "")
    assert IndexEntry.objects.get().trace_id == first.trace_id


def test_a_separated_issue_is_indexed_by_its_own_stack(project):
    first = crash(project, tombstone("log_a", "decode", "play"))
    second = crash(project, tombstone("log_b", "decode", "seek"))
    second_issue = second.issue
    skip(project, "log_*")
    assert indexed_names(second) == ["decode", "play"]

    merging.unmerge(second_issue, None)

    assert (indexed_names(first), indexed_names(second)) == (["decode", "play"], ["decode", "seek"])
    assert_index_agrees(project)


def test_signing_again_indexes_what_has_no_entry(project):
    stored = crash(project, tombstone("decode", "play"))
    IndexEntry.objects.all().delete()
    Reprocessing(project, dry_run=False).run(lambda count: None)
    assert indexed_names(stored) == ["decode", "play"]


@pytest.mark.parametrize(
    "delete",
    [delete_crash, lambda row: delete_issue(row.issue), lambda row: delete_project(row.project)],
    ids=["crash", "issue", "project"],
)
def test_deleting_leaves_no_rows_and_spares_other_projects(project, delete):
    other = Project.objects.create(name="Other", slug="other")
    kept = crash(other, tombstone("decode", "play"))
    delete(crash(project, tombstone("decode", "play")))
    settle()
    assert set(Posting.objects.values_list("entry", flat=True)) == {kept.trace.signature_id}
    assert IndexEntry.objects.count() == 1
    assert_index_agrees(other)
