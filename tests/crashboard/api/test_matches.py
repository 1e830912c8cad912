import pytest

from tests.support.crashes import crash, tombstone
from tests.support.pages import query_count
from tests.support.suggested import join, suggestion

V1 = "/api/v1/"


@pytest.fixture
def crashes(project):
    return [crash(project, tombstone(name)) for name in ("decode", "render", "seek")]


def results(api, route):
    return api.get(V1 + route).json()["results"]


def test_suggestions_are_listed_best_first(api, crashes):
    first, second, third = crashes
    suggestion(second, first, score=0.3)
    one = query_count(api, f"{V1}projects/app/suggestions/")
    best = suggestion(third, first, score=0.5)
    assert query_count(api, f"{V1}projects/app/suggestions/") <= one

    top, last = results(api, "projects/app/suggestions/")
    assert (top["issue"]["short_id"], top["other"]["short_id"]) == ("APP-3", "APP-1")
    assert (top["score"], top["basis"], top["reason"]) == (0.5, "stacks", "They look alike.")
    assert top["url"].endswith(f"/matches/{best.pk}/")
    assert results(api, f"issues/{second.issue_id}/suggestions/") == [last]


def test_a_suggestion_is_accepted_listed_as_a_join_and_undone(api, crashes):
    first, second, _ = crashes
    route = f"{V1}matches/{suggestion(second, first).pk}/"
    assert "only suggested" in api.post(f"{route}undo/").json()["detail"]
    joined = api.post(f"{route}accept/").json()
    assert (joined["id"], joined["count"]) == (first.issue_id, 2)

    (listed,) = results(api, f"issues/{first.issue_id}/joins/")
    assert listed["issue"] == {"id": second.issue_id, "short_id": "APP-2", "title": "render"}
    assert (listed["reason"], listed["is_accepted"]) == ("They look alike.", True)

    apart = api.post(f"{route}undo/").json()
    assert (apart["id"], apart["count"]) == (second.issue_id, 1)
    assert results(api, f"issues/{first.issue_id}/joins/") == []
    assert api.post(f"{route}undo/").status_code == 409


def test_a_dismissed_suggestion_cannot_be_accepted(api, crashes):
    route = f"{V1}matches/{suggestion(crashes[1], crashes[0]).pk}/"
    assert api.post(f"{route}dismiss/").status_code == 204
    assert results(api, "projects/app/suggestions/") == []
    refusal = api.post(f"{route}accept/")
    assert refusal.status_code == 409
    assert "already said that APP-2 is another bug" in refusal.json()["detail"]


def test_a_crash_says_what_it_joined_or_probably_is(api, crashes):
    first, second, third = crashes
    join(second, first)
    suggestion(third, first)
    found = [api.get(f"{V1}uploads/{each.upload_id}/").json()["crashes"][0] for each in crashes]
    assert found[0]["match"] is None
    assert [(each["match"]["state"], each["match"]["other"]) for each in found[1:]] == [
        ("joined", first.issue_id),
        ("suggested", first.issue_id),
    ]


def test_joining_is_turned_off(api, project):
    def patch(body):
        return api.patch(f"{V1}projects/app/", body, content_type="application/json")

    assert patch({}).json()["joins_similar_stacks"] is True
    assert patch({"name": "Other"}).status_code == 400
    assert patch({"joins_similar_stacks": "perhaps"}).status_code == 400
    assert patch({"joins_similar_stacks": False}).json()["joins_similar_stacks"] is False
    assert api.get(f"{V1}projects/app/").json()["joins_similar_stacks"] is False
