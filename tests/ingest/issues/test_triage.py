from datetime import timedelta

import pytest
from django.utils import timezone

from ingest.issues import merging, triage
from ingest.issues.corrections import correct_crash
from ingest.models import Issue, IssueOs
from tests.support.crashes import assert_counts_agree, backtrace, crash, tombstone


def fresh(issue):
    return Issue.objects.get(pk=issue.pk)


def kinds(issue):
    return [(activity.kind, activity.text) for activity in issue.history()]


def test_a_later_crash_reopens_a_resolved_issue(project, member):
    issue = triage.set_status(crash(project, backtrace("run")).issue, "resolved", member)
    crash(project, backtrace("run"), app_version="2.0")
    assert fresh(issue).status == "open"
    assert fresh(issue).regressed_at
    assert kinds(issue) == [("resolved", ""), ("regressed", "2.0")]


def test_a_crash_from_before_the_fix_is_no_regression(project):
    issue = triage.set_status(crash(project, backtrace("run")).issue, "resolved", None)
    crash(project, backtrace("run"), occurred_at=(timezone.now() - timedelta(hours=1)).isoformat())
    assert (fresh(issue).status, fresh(issue).count) == ("resolved", 2)


@pytest.mark.parametrize(
    ("version", "status"), [("1.9", "resolved"), ("", "resolved"), ("1.10", "open"), ("2", "open")]
)
def test_only_a_version_with_the_fix_reopens(project, version, status):
    issue = crash(project, backtrace("run")).issue
    triage.set_status(issue, "resolved", None, resolved_in="1.10")
    crash(project, backtrace("run"), app_version=version)
    assert fresh(issue).status == status


def test_an_ignored_issue_stays_ignored(project):
    issue = triage.set_status(crash(project, backtrace("run")).issue, "ignored", None)
    crash(project, backtrace("run"))
    assert fresh(issue).status == "ignored"


def test_reaching_a_new_os_version_is_noted_once(project):
    for version in ("15", "15", "16", "16"):
        issue = crash(project, tombstone("decode", os=version)).issue
    assert kinds(issue) == [("new_os", "Android 16")]


def test_merge_and_unmerge(project, member):
    kept = crash(project, tombstone("decode")).issue
    merged = [crash(project, tombstone("render", os="16")) for _ in range(2)][-1].issue
    triage.comment(merged, "Seen in the beta", member)

    kept = merging.merge(kept, [merged], member)
    assert (kept.title, kept.count, kept.crashes.count()) == ("decode", 3, 3)
    assert list(Issue.objects.live()) == [kept]
    assert ("comment", "Seen in the beta") in kinds(kept)
    assert crash(project, tombstone("render", "other_caller")).issue == kept
    assert_counts_agree(project)

    merged = merging.unmerge(merged, member)
    assert (merged.title, merged.count, fresh(kept).count) == ("render", 3, 1)
    assert ("comment", "Seen in the beta") not in kinds(kept)
    assert_counts_agree(project)


def test_a_merged_issue_keeps_its_own_title_inside_a_chain(project):
    a, b, c = (crash(project, tombstone(name)).issue for name in ("alpha", "beta", "gamma"))
    crash(project, tombstone("gamma"))
    merging.merge(b, [c], None)
    assert merging.merge(a, [c], None).count == 4
    b = merging.unmerge(b, None)
    assert (b.title, b.count, fresh(c).survivor()) == ("beta", 3, b)


def test_merging_an_open_bug_reopens(project):
    kept = triage.set_status(crash(project, tombstone("decode")).issue, "resolved", None)
    assert merging.merge(kept, [crash(project, tombstone("render")).issue], None).status == "open"


def test_impossible_merges_are_refused(project, other_project):
    issue = crash(project, tombstone("decode")).issue
    with pytest.raises(triage.TriageError, match="two different"):
        merging.merge(issue, [issue], None)
    with pytest.raises(triage.TriageError, match="one project"):
        merging.merge(issue, [crash(other_project, tombstone("decode")).issue], None)
    with pytest.raises(triage.TriageError, match="not merged"):
        merging.unmerge(issue, None)


def test_a_correction_moves_the_count(project):
    stored = crash(project, tombstone("decode", at="2026-06-15 08:00:00+0000"))
    crash(project, tombstone("decode", at="2026-06-15 10:00:00+0000"))
    correct_crash(stored, {"os_version": "14", "occurred_at": "2026-07-01T00:00:00+00:00"})

    assert dict(IssueOs.objects.values_list("os_version", "count")) == {"14": 1, "15": 1}
    issue = fresh(stored.issue)
    assert (f"{issue.first_seen:%m-%d %H}", f"{issue.last_seen:%m-%d}") == ("06-15 10", "07-01")
    assert_counts_agree(project)
