"""What people decided belongs to the issue where they decided it."""

import pytest

from ingest.issues import merging, triage
from ingest.maintenance.delete import delete_crash
from ingest.models import Activity, Crash, Issue, Trace
from ingest.traces import refresh
from tests.support.crashes import assert_counts_agree, crash, settle, tombstone

# Here it is patterns that put a stack together with its caller's.
pytestmark = pytest.mark.usefixtures("no_joining")

MEMCPY = "0000000000051000  /apex/com.android.runtime/lib64/bionic/libc.so (memcpy+8)"


@pytest.fixture(autouse=True)
def counts_stay_exact(project):
    yield
    assert_counts_agree(project)


def issue_with(project, *frames, status="open", version=""):
    issue = crash(project, tombstone(*frames)).issue
    return triage.set_status(issue, status, None, resolved_in=version)


def fresh(issue):
    return Issue.objects.get(pk=issue.pk)


def state(issue):
    issue = fresh(issue)
    return issue.status, issue.resolved_in, issue.assignee


def skip(project, patterns):
    project.skip_patterns = patterns
    project.save()
    settle()
    assert not Trace.objects.exclude(status=Trace.Status.PROCESSED).exists()


def live():
    return list(Issue.objects.live().order_by("pk").values_list("number", "title", "status"))


def test_unmerging_gives_both_issues_their_own_decisions_back(project, member):
    fixed = issue_with(project, "decode", status="resolved", version="4.2.0")
    other = triage.assign(issue_with(project, "render"), member, None)

    merging.merge(fixed, [other], None)
    assert state(fixed) == ("open", "", member)
    merging.unmerge(other, None)

    assert (state(fixed), state(other)) == (("resolved", "4.2.0", None), ("open", "", member))
    assert fresh(fixed).resolved_at == fixed.resolved_at
    assert list(fixed.activities.filter(kind="adjusted").values_list("text", "other")) == [
        ("Changed from resolved in 4.2.0 to open", other.pk),
        (f"Assigned to {member}", other.pk),
        ("Back to resolved in 4.2.0", None),
        ("Back to unassigned", None),
    ]


@pytest.mark.parametrize(
    ("target", "other", "shown"),
    [
        ("ignored", "open", "open"),
        ("open", "ignored", "open"),
        ("ignored", "resolved", "resolved"),
        ("resolved", "ignored", "resolved"),
        ("ignored", "ignored", "ignored"),
    ],
)
def test_the_status_that_hides_less_is_shown(project, target, other, shown):
    first = issue_with(project, "decode", status=target)
    second = issue_with(project, "check", "decode", status=other)
    skip(project, "check")
    assert live() == [(1, "decode", shown)]

    skip(project, "")
    assert live() == [(1, "decode", target), (2, "check", other)]
    assert merging.merge(first, [second], None).status == shown


def test_merges_are_undone_in_any_order(project):
    fixed = issue_with(project, "decode", status="resolved", version="2.0")
    first, second = issue_with(project, "render"), issue_with(project, "export")
    merging.merge(fixed, [first], None)
    merging.merge(fixed, [second], None)
    merging.unmerge(first, None)
    assert state(fixed) == ("open", "", None)
    merging.unmerge(second, None)
    assert state(fixed) == ("resolved", "2.0", None)


def test_a_decision_on_the_survivor_covers_its_members_and_stays_with_it(project, member):
    target = issue_with(project, "decode")
    other = triage.assign(issue_with(project, "render"), member, None)
    merging.merge(target, [other], None)
    triage.assign(triage.set_status(target, "ignored", None), None, None)

    merging.merge(target, [issue_with(project, "export", status="ignored")], None)
    assert state(target) == ("ignored", "", None)
    merging.unmerge(other, None)
    assert (state(target), state(other)) == (("ignored", "", None), ("open", "", member))
    assert merging.merge(target, [other], None).status == "open"


def test_a_regression_reopens_the_member_whose_fix_failed(project):
    target = issue_with(project, "decode", status="resolved", version="3.0")
    other = issue_with(project, "render", status="resolved", version="2.0")
    merging.merge(target, [other], None)

    crash(project, tombstone("decode", at=None), app_version="2.5")
    assert state(target) == ("resolved", "3.0", None)
    crash(project, tombstone("render", at=None), app_version="2.5")
    assert fresh(target).regressed_at

    assert merging.unmerge(other, None).regressed_at
    assert (state(target), fresh(target).regressed_at) == (("resolved", "3.0", None), None)


@pytest.mark.parametrize("pattern", ["check", "check\ndecode"])
def test_clearing_a_pattern_gives_back_the_resolved_issue(project, pattern):
    issue_with(project, "decode")
    fixed = issue_with(project, "check", "decode", status="resolved", version="2.0")
    before = live()
    for _ in range(2):
        skip(project, pattern)
        skip(project, "")
        assert (live(), state(fixed)) == (before, ("resolved", "2.0", None))
    assert Issue.objects.count() == 2


def test_a_resolved_issue_comes_back_from_a_weak_signature(project):
    fixed = issue_with(project, MEMCPY, "decode", status="resolved", version="2.0")
    skip(project, "decode")
    assert fixed.signatures.get().weak
    skip(project, "")
    assert (Issue.objects.get(), state(fixed)) == (fixed, ("resolved", "2.0", None))


def test_a_stack_that_returns_keeps_its_issue_from_larger_newcomers(project):
    issue_with(project, "check", "decode", status="resolved", version="2.0")
    skip(project, "check")
    for _ in range(3):
        crash(project, tombstone("decode"))
    skip(project, "")
    assert live() == [(1, "check", "resolved"), (2, "decode", "resolved")]


def test_stacks_that_arrive_during_a_join_go_to_the_issue_of_their_kind(project):
    issue_with(project, "decode")
    fixed = issue_with(project, "check", "decode", status="resolved")
    skip(project, "check")
    for _ in range(3):
        crash(project, tombstone("check", "decode", "another_caller"))
    skip(project, "")
    assert live() == [(1, "decode", "open"), (2, "check", "resolved")]
    assert fresh(fixed).count == 4


def test_an_issue_that_has_just_arrived_takes_no_stacks_from_one_that_is_there(
    project, monkeypatch
):
    monkeypatch.setattr(refresh, "BATCH_SIZE", 1)
    issue_with(project, "check", "decode", status="resolved")
    skip(project, "guard")
    issue_with(project, "decode")
    issue_with(project, "guard", "decode", status="ignored")
    before = live()
    skip(project, "check")
    skip(project, "guard")
    assert live() == before


def test_an_open_part_reopens_the_ignored_issue_that_it_joins(project):
    issue_with(project, "render", status="ignored")
    for caller in ("decode", "decode", "render"):
        crash(project, tombstone("check", caller))
    skip(project, "check")
    assert live() == [(1, "render", "open"), (2, "decode", "open")]
    skip(project, "")
    assert live() == [(1, "render", "ignored"), (2, "check", "open")]


def test_a_pattern_that_was_tried_before_splits_as_it_would_the_first_time(project, member):
    for caller in ("decode", "decode", "render"):
        issue = crash(project, tombstone("check", caller)).issue
    skip(project, "check")
    skip(project, "")
    assert merging.undoable(fresh(issue)) == []
    triage.assign(triage.set_status(issue, "resolved", None, resolved_in="3.0"), member, None)

    skip(project, "check")
    assert live() == [(1, "decode", "resolved"), (2, "render", "resolved")]
    assert state(Issue.objects.get(number=2)) == ("resolved", "3.0", member)


def test_a_part_that_somebody_decided_on_keeps_its_own_status(project):
    for caller in ("decode", "decode", "render"):
        issue = crash(project, tombstone("check", caller)).issue
    skip(project, "check")
    triage.set_status(Issue.objects.get(number=2), "ignored", None)
    skip(project, "")
    triage.set_status(issue, "resolved", None)
    skip(project, "check")
    assert live() == [(1, "decode", "resolved"), (2, "render", "ignored")]


def test_crashes_of_an_ignored_member_are_no_regression_of_a_resolved_one(project):
    ignored = issue_with(project, "decode", status="ignored")
    fixed = issue_with(project, "render", status="resolved")
    merging.merge(ignored, [fixed], None)
    crash(project, tombstone("decode", at=None))
    merging.unmerge(fixed, None)
    assert live() == [(1, "decode", "ignored"), (2, "render", "resolved")]


def test_the_history_of_an_issue_in_a_chain_ends_with_its_state(project):
    fixed = issue_with(project, "decode", status="resolved")
    inner, outer = issue_with(project, "render"), issue_with(project, "export")
    merging.merge(outer, [merging.merge(fixed, [inner], None)], None)
    merging.unmerge(inner, None)
    merging.unmerge(fixed, None)
    lines = list(fixed.history().values_list("kind", "text"))
    assert lines[-2:] == [("unmerged", "from"), ("adjusted", "Back to resolved")]


def test_a_separated_issue_takes_new_stacks_once_the_other_has_left(project):
    issue_with(project, "check", "decode")
    second = issue_with(project, "decode", status="ignored")
    skip(project, "check")
    merging.unmerge(second, None)
    skip(project, "")
    assert crash(project, tombstone("decode", "another_caller")).issue == second


def test_ignoring_vague_stacks_holds_only_while_they_are_vague(project):
    skip(project, "decode")
    vague = issue_with(project, MEMCPY, "decode", status="ignored")
    assert vague.signatures.get().weak
    skip(project, "")
    assert state(vague) == ("open", "", None)
    assert "too vague" in vague.history().last().text
    skip(project, "decode")
    assert state(vague) == ("ignored", "", None)


def test_a_join_can_be_undone_and_is_not_made_again(project):
    first = issue_with(project, "decode", status="ignored")
    second = issue_with(project, "check", "decode")
    skip(project, "check")
    assert merging.undoable(fresh(first)) == [second]

    assert merging.unmerge(second, None).count == 1
    apart = [(1, "decode", "ignored"), (2, "decode", "open")]
    assert live() == apart
    assert crash(project, tombstone("check", "decode")).issue == second
    for patterns in ("check\nunrelated", "", "check"):
        skip(project, patterns)
    assert live() == apart


def test_a_merge_can_be_undone_after_regrouping_gave_both_one_signature(project):
    first, second = issue_with(project, "decode"), issue_with(project, "check", "decode")
    merging.merge(second, [first], None)
    skip(project, "check")
    merging.unmerge(first, None)
    assert [issue.count for issue in Issue.objects.live()] == [1, 1]


def test_an_issue_that_moves_in_many_batches_stays_itself(project, monkeypatch):
    monkeypatch.setattr(refresh, "BATCH_SIZE", 2)
    for number in range(9):
        issue_with(project, "check", "decode", f"caller{number}", status="resolved", version="2")
    skip(project, "check")
    assert live() == [(1, "decode", "resolved")]
    assert Activity.objects.filter(kind="split").count() <= 2


def test_an_issue_outlives_the_deletion_of_its_own_crash_while_it_has_joined_ones(project):
    first = issue_with(project, "decode")
    issue_with(project, "check", "decode")
    skip(project, "check")
    delete_crash(Crash.objects.order_by("pk").first())
    assert (live(), fresh(first).count) == ([(1, "decode", "open")], 1)
