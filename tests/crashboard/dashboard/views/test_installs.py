"""One phone in a crash loop does not outrank a bug that hits many."""

import pytest
from django.urls import reverse

from ingest.counts import sketch
from tests.support.installs import crashes_on, phones

LIST = reverse("issues", args=["app"])


@pytest.fixture
def issues(project):
    return {
        "wide": crashes_on(project, phones(6), "wide"),
        "loop": crashes_on(project, ["stuck"] * 12, "loop"),
        "common": crashes_on(project, [None] * 3, "common"),
        "rare": crashes_on(project, [None], "rare"),
    }


def test_the_api_sorts_by_installations_and_then_by_crashes(issues, with_token):
    page = with_token("read").get("/api/v1/projects/app/issues/?sort=installs").json()
    assert [
        (each["title"], each["installs"], each["is_crash_loop"]) for each in page["results"]
    ] == [
        ("wide", 6, False),
        ("loop", 1, True),
        ("common", None, False),
        ("rare", None, False),
    ]


def test_the_list_shows_installations_and_marks_the_loop(issues, signed_in, viewer):
    response = signed_in(viewer).get(LIST, {"sort": "installs"})
    assert [row.issue.title for row in response.context["rows"]] == list(issues)
    assert 'id="sort-installs"' in response.text
    assert 'title="6 installations"' in response.text
    assert response.text.count(">Crash loop<") == 1


def test_an_issue_shows_its_installations(project, issues, signed_in, viewer):
    crashes_on(project, phones(10), "other")
    page = signed_in(viewer).get(reverse("issue", args=[issues["loop"].pk])).text
    assert "<b>1</b> installation<" in page
    assert ">Crash loop<" in page
    assert "too few installations" in page


def test_an_estimate_is_marked(project, signed_in, viewer, monkeypatch):
    monkeypatch.setattr(sketch, "SIZE", 4)
    issue = crashes_on(project, phones(6), "wide")
    client = signed_in(viewer)
    assert f"~{issue.installs}" in client.get(LIST).text
    assert f"about <b>{issue.installs}</b>" in client.get(reverse("issue", args=[issue.pk])).text


def test_a_project_without_ids_shows_no_installations(project, signed_in, viewer):
    issue = crashes_on(project, [None] * 12, "decode")
    for url in (LIST, reverse("issue", args=[issue.pk])):
        page = signed_in(viewer).get(url).text
        assert not any(word in page for word in ("Installs", "installation", "Crash loop"))
