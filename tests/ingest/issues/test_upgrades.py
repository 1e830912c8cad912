"""New rules that give stored issues one signature. A pattern stands in for them."""

import pytest

from ingest.issues import merging, triage
from ingest.issues.matches import actions
from ingest.models import Issue, Match, Trace
from tests.support.crashes import crash, settle, tombstone


def skip(project, patterns):
    project.skip_patterns = patterns
    project.save(update_fields=["skip_patterns"])
    settle()


def upgrade(project):
    Trace.objects.update(awaits_new_rules=True)
    skip(project, "log_*")


def live_counts():
    return dict(Issue.objects.live().values_list("pk", "count"))


@pytest.fixture
def issues(project):
    return [crash(project, tombstone(f"log_{n}", "decode")).issue for n in range(3)]


def test_each_issue_stays_with_its_status_and_its_recurrences(project, member, issues):
    triage.set_status(issues[0], Issue.Status.IGNORED, member)
    upgrade(project)

    assert live_counts() == {issue.pk: 1 for issue in issues}
    assert Issue.objects.get(pk=issues[0].pk).status == Issue.Status.IGNORED
    assert crash(project, tombstone("log_2", "decode")).issue == issues[2]
    suggested = Match.objects.suggested().values_list("issue", "other")
    assert sorted(suggested) == [(issue.pk, issues[0].pk) for issue in issues[1:]]


def test_the_suggestions_outlast_another_regrouping_and_can_be_accepted_and_undone(
    project, member, issues
):
    upgrade(project)
    skip(project, "log_*\nunrelated")

    for suggestion in Match.objects.suggested():
        actions.accept(suggestion, member)
    assert live_counts() == {issues[0].pk: 3}
    merging.unmerge(issues[1], member)
    assert live_counts() == {issues[0].pk: 2, issues[1].pk: 1}


def test_a_pattern_after_the_upgrade_joins_as_ever(project, issues):
    Trace.objects.update(awaits_new_rules=True)
    skip(project, "unrelated")
    skip(project, "log_*")
    assert live_counts() == {issues[0].pk: 3}
