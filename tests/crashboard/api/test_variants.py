import pytest

from tests.support.crashes import crash, tombstone
from tests.support.sites import counts, store_lines


@pytest.fixture
def client(with_token):
    return with_token("read", "write")


def post(client, issue_id, action, body=None):
    return client.post(f"/api/v1/issues/{issue_id}/{action}/", body, "application/json")


def variants(client, issue_id):
    return client.get(f"/api/v1/issues/{issue_id}/variants/").json()["results"]


def test_variants_are_paged_with_their_releases_and_crashes(project, client):
    issue = store_lines(project, 42, 43, 43, app_version="2.0")
    page = client.get(f"/api/v1/issues/{issue.pk}/variants/?limit=1").json()
    (first,) = page["results"]
    assert first["title"] == "codec::decode at codec.cpp:43 from Player::play"
    assert (first["count"], first["releases"]) == (2, ["2.0"])
    assert [each["count"] for each in client.get(page["next"]).json()["results"]] == [1]
    crashes = client.get(f"/api/v1/issues/{issue.pk}/crashes/?variant={first['id']}").json()
    latest, earliest = crashes["results"]
    assert (first["sample_crash"], earliest["frames"][0]["line"]) == (latest["id"], 43)


def test_a_split_answers_with_its_final_count_and_is_undone(project, client, tiny_steps):
    issue = store_lines(project, 42, 43, 43, 43, 43, 43)
    chosen = variants(client, issue.pk)[0]
    response = post(client, issue.pk, "split", {"variants": [chosen["id"]]})
    part = response.json()
    assert (response.status_code, part["count"], part["title"]) == (201, 5, chosen["title"])
    assert [each["id"] for each in variants(client, part["id"])] == [chosen["id"]]
    assert post(client, part["id"], "unsplit").json()["id"] == issue.pk
    assert post(client, part["id"], "unsplit").status_code == 409


def test_a_bad_choice_is_refused_with_its_cause(project, client):
    issue = store_lines(project, 42, 43)
    own = [each["id"] for each in variants(client, issue.pk)]
    (foreign,) = variants(client, crash(project, tombstone("render")).issue_id)
    for ids, cause in [
        ([], "at least one"),
        (own, "would leave APP-1 empty"),
        ([foreign["id"]], "has no crash site"),
        ([0], "has no crash site"),
        (list(range(101)), "at most 100"),
        (["x"], "valid integer"),
        ([10**30], "less than or equal"),
        (None, "may not be null"),
    ]:
        response = post(client, issue.pk, "split", {"variants": ids})
        assert (response.status_code, cause in response.json()["detail"]) == (400, True), ids
    assert counts() == {1: 2, 2: 1}
