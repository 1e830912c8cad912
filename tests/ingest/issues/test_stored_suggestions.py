"""Issues that were stored before there was an index are suggested to each other, never joined."""

import pytest

from ingest.models import Activity, IndexEntry, Issue, Project, Trace
from ingest.traces import refresh
from symbols.base.jobs import requeue
from tests.support.alike import CALLERS, alike
from tests.support.crashes import crash, settle, tombstone
from tests.support.index import assert_index_agrees


def store_apart(project, *reports):
    """Store crashes as if there were no second stage, and return their issues' ids."""
    ids = []
    for report in reports:
        ids.append(crash(project, report).issue_id)
        IndexEntry.objects.all().delete()
    return ids


def sign_again(project):
    Project.objects.filter(pk=project.pk).update(signed_with="earlier rules")
    settle()


def matches(project):
    return list(project.matches.order_by("issue").values_list("state", "issue", "other"))


@pytest.mark.parametrize("batch_size", [2, 500])
def test_each_issue_is_offered_the_one_that_it_would_have_joined(project, monkeypatch, batch_size):
    monkeypatch.setattr(refresh, "BATCH_SIZE", batch_size)
    merely_similar = tombstone("resample", *CALLERS[1:])
    first, _, second, third = store_apart(project, alike(0), merely_similar, alike(1), alike(2))
    before = list(Issue.objects.order_by("pk").values()), project.latest_serial()

    sign_again(project)

    assert matches(project) == [("suggested", second, first), ("suggested", third, first)]
    assert (list(Issue.objects.order_by("pk").values()), project.latest_serial()) == before
    assert not Activity.objects.exists()
    assert_index_agrees(project)


def test_the_earlier_issue_may_be_indexed_last(project):
    (stored,) = store_apart(project, alike(0))
    arrived = crash(project, alike(1)).issue_id

    requeue(Trace.objects.filter(signature__issue=stored))
    settle()

    assert matches(project) == [("suggested", arrived, stored)]


def test_signing_again_looks_only_at_stacks_that_changed(project):
    store_apart(project, alike(0), alike(1))
    sign_again(project)
    project.matches.get().delete()
    sign_again(project)
    assert matches(project) == []
