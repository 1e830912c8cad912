import json

import pytest

from crashboard.dashboard.views import triage_actions
from ingest.issues import merging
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


def test_resolving_a_selection_keeps_a_version_that_is_set(act, issues):
    small, large = issues
    act(small, status="resolved", resolved_in="2.0")
    before = Issue.objects.values().get(pk=small.pk)

    assert act(*issues, status="resolved") == ["Resolved 2 issues. APP-2 stays resolved in 2.0."]
    assert Issue.objects.values().get(pk=small.pk) == before
    assert (small.history().count(), large.history().count()) == (1, 1)

    act(*issues, status="resolved", resolved_in="2.1")
    assert act(*issues, status="resolved") == [
        "Resolved 2 issues. 2 of them keep their app versions."
    ]
    assert set(Issue.objects.values_list("resolved_in", flat=True)) == {"2.1"}
    act(*issues, status="open")
    assert set(Issue.objects.values_list("resolved_in", flat=True)) == {""}


def test_a_comment_goes_to_every_selected_issue(act, issues):
    assert act(*issues, comment="Seen.") == ["Commented on 2 issues."]
    assert [issue.history().get().text for issue in issues] == ["Seen.", "Seen."]


@pytest.mark.parametrize("with_another", [False, True])
@pytest.mark.parametrize(
    "fields", [{"status": "ignored"}, {"status": "resolved"}, {"assignee": "member"}, {"merge": 1}]
)
def test_a_stale_page_does_not_act_on_the_survivor(act, issues, project, fields, with_another):
    small, large = issues
    others = [on_android(project, "third").issue] if with_another else []
    merging.merge(large, [small], None)
    before = list(Issue.objects.order_by("pk").values()), Activity.objects.count()

    assert act(*others, small, **fields) == [
        "APP-2 has since been merged into APP-1. Nothing changed."
    ]
    assert (list(Issue.objects.order_by("pk").values()), Activity.objects.count()) == before


@pytest.mark.parametrize("fields", [{"status": "ignored"}, {"assignee": "member"}, {"merge": 1}])
def test_a_merge_just_before_the_lock_is_noticed(act, issues, project, monkeypatch, fields):
    small, large = issues
    select = triage_actions._selected

    def select_and_lose_the_race(*args):
        selected = select(*args)
        merging.merge(large, [small], None)
        return selected

    monkeypatch.setattr(triage_actions, "_selected", select_and_lose_the_race)
    assert "Nothing changed" in act(small, on_android(project, "third").issue, **fields)[0]
    assert list(Issue.objects.live().values_list("status", "assignee")) == [("open", None)] * 2


def test_a_stale_page_does_not_delete_the_survivor(signed_in, admin, issues):
    small, large = issues
    merging.merge(large, [small], None)
    page = signed_in(admin).post(f"/issues/{small.pk}/delete/", follow=True)
    assert "APP-2 has since been merged into APP-1. Nothing changed." in page.text
    assert Issue.objects.live().get().count == 3


def test_a_comment_from_a_stale_page_is_kept_with_its_issue(act, issues):
    small, large = issues
    merging.merge(large, [small], None)
    [message] = act(small, comment="Only on tablets.")
    assert "Commented on APP-2. APP-2 has since been merged into APP-1" in message
    assert large.history().filter(text="Only on tablets.").exists()
    assert merging.unmerge(small, None).history().filter(text="Only on tablets.").exists()


def test_the_api_still_acts_on_the_survivor(with_token, issues):
    small, large = issues
    merging.merge(large, [small], None)
    api, route = with_token("write"), f"/api/v1/issues/{small.pk}/"
    answer = api.patch(route, {"status": "ignored"}, "application/json").json()
    assert (answer["id"], answer["status"]) == (large.pk, "ignored")
    api.post(f"{route}comments/", {"text": "Seen."}, "application/json")
    assert large.activities.filter(text="Seen.").exists()


def test_a_refused_value_leaves_the_page_as_it_is(signed_in, member, issues):
    form = {"issue": issues[0].pk, "status": "resolved", "resolved_in": "soon"}
    response = signed_in(member).post(TRIAGE, form, headers={"HX-Request": "true"})
    assert response.status_code == 204
    assert "“soon” is not one version" in json.loads(response["HX-Trigger"])["refused"]["cause"]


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
        ({"unmerge": 1}, "not merged"),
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
