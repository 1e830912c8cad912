import pytest

from ingest.models import Activity, Crash, Issue
from tests.support.crashes import assert_counts_agree
from tests.support.dated_crashes import on_android

TRIAGE = "/projects/app/triage/"


@pytest.fixture
def act(signed_in, member):
    def post(*issues, **fields):
        response = signed_in(member).post(
            TRIAGE, {"issue": [issue.pk for issue in issues], **fields}, follow=True
        )
        return [str(message) for message in response.context["messages"]]

    return post


@pytest.fixture
def issues(project):
    on_android(project, "large")
    return on_android(project, "small").issue, on_android(project, "large").issue


def test_bulk_status_and_assignee(act, issues, member):
    assert act(*issues, status="resolved", resolved_in="2.0") == ["Resolved 2 issues."]
    assert act(*issues, assignee="member") == ["Assigned 2 issues to member."]
    assert set(Issue.objects.values_list("status", "resolved_in", "assignee")) == {
        ("resolved", "2.0", member.pk)
    }
    assert act(issues[0], assignee="") == ["Unassigned APP-2."]


def test_a_merge_goes_into_the_largest_and_can_be_undone(act, issues, project):
    assert act(*issues, merge=1) == ["Merged 2 issues into APP-1."]
    assert [(issue.title, issue.count) for issue in Issue.objects.live()] == [("large", 3)]
    assert act(issues[0], unmerge=1) == ["APP-2 is an issue of its own again."]
    assert Issue.objects.live().count() == 2
    assert_counts_agree(project)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"merge": 1}, "at least two"),
        ({"unmerge": 1}, "was not merged"),
        ({"comment": " "}, "empty"),
        ({"comment": "a\0b"}, "Null characters"),
        ({"status": "gone"}, "valid choice"),
        ({"assignee": "nobody\0"}, "Assignee"),
        ({"status": "ignored", "resolved_in": "1"}, "Only a resolved issue"),
        ({"status": "ignored", "issue": "9" * 30}, "Issue"),
        ({"status": "ignored", "issue": []}, "Select between"),
        ({}, "no action"),
    ],
)
def test_a_refused_action_names_the_cause_and_changes_nothing(act, project, fields, cause):
    [message] = act(on_android(project, "decode").issue, **fields)
    assert cause in message
    assert not Activity.objects.exists()


def test_an_issue_of_another_project_stops_the_whole_action(act, issues, other_project):
    assert (
        "Nothing changed"
        in act(*issues, on_android(other_project, "decode").issue, status="ignored")[0]
    )
    assert not Issue.objects.filter(status="ignored").exists()


@pytest.mark.parametrize(
    "back", ["https://example.com/", "//example.com/", "/\\example.com", "login", "/a\nb"]
)
def test_it_only_goes_back_to_a_page_of_its_own(signed_in, member, project, back):
    assert signed_in(member).post(TRIAGE, {"next": back}).url == "/projects/app/"


def test_deleting(signed_in, admin, issues, project):
    small, large = issues
    client = signed_in(admin)
    assert client.post(f"/crashes/{large.crashes.first().pk}/delete/").url == f"/issues/{large.pk}/"
    assert client.post(f"/crashes/{small.crashes.get().pk}/delete/").url == "/projects/app/"
    assert client.post(f"/issues/{large.pk}/delete/").url == "/projects/app/"
    assert (Issue.objects.count(), Crash.objects.count()) == (0, 0)
    assert_counts_agree(project)


def test_roles(signed_in, viewer, member, project):
    stored = on_android(project, "decode")
    writing = [TRIAGE, f"/crashes/{stored.pk}/correct/", f"/crashes/{stored.pk}/build/"]
    deleting = [f"/crashes/{stored.pk}/delete/", f"/issues/{stored.issue_id}/delete/"]
    assert {signed_in(viewer).post(url).status_code for url in writing + deleting} == {403}
    assert {signed_in(member).post(url).status_code for url in deleting} == {403}
    for url in ("/projects/app/", f"/issues/{stored.issue_id}/"):
        assert TRIAGE not in signed_in(viewer).get(url).text
