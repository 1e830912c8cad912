"""A regrouping that takes many steps ends as it would in one."""

import pytest

from ingest.issues import regroup_order, triage
from ingest.models import Activity, Crash, Issue
from tests.support.crashes import assert_counts_agree, crash, settle, tombstone


@pytest.fixture(params=[1, 100], autouse=True)
def parts_in_a_step(request, monkeypatch):
    monkeypatch.setattr(regroup_order, "STEP_PARTS", request.param)


def skip(project, patterns):
    project.skip_patterns = patterns
    project.save()
    settle()
    assert_counts_agree(project)


def issue_of(stored):
    return Crash.objects.get(pk=stored.pk).issue


@pytest.mark.parametrize(("sizes", "largest"), [((1, 3, 2, 2), 1), ((2, 1, 2), 0)])
def test_the_largest_part_keeps_the_issue_and_of_equals_the_oldest(project, sizes, largest):
    firsts = []
    for number, size in enumerate(sizes):
        firsts += [crash(project, tombstone("check", f"caller{number}")) for _ in range(size)][:1]
    issue = Issue.objects.get()

    skip(project, "check")
    assert issue_of(firsts[largest]) == issue
    assert sorted(Issue.objects.values_list("count", flat=True)) == sorted(sizes)
    assert not Activity.objects.filter(kind=Activity.Kind.JOINED).exists()


def test_a_part_joins_the_issue_that_moves_whole_to_the_same_signature(project):
    for caller in ("play", "play", "export"):
        split = crash(project, tombstone("check", caller))
    whole = crash(project, tombstone("guard", "export"))
    triage.set_status(whole.issue, Issue.Status.IGNORED, None)

    skip(project, "check\nguard")
    assert issue_of(split) == issue_of(whole) == whole.issue
    assert Issue.objects.live().count() == 2


def test_two_issues_that_trade_places_are_not_joined(project):
    skip(project, "alpha")
    follower = crash(project, tombstone("gamma", "beta"))
    leader = crash(project, tombstone("alpha", "beta"))

    skip(project, "gamma")
    assert (issue_of(follower), issue_of(leader)) == (follower.issue, leader.issue)
    assert (issue_of(follower).title, issue_of(leader).title) == ("beta", "alpha")
