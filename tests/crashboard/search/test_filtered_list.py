"""What the list, the API and an issue's page show of a search for releases and days."""

import re

import pytest
from django.utils.html import strip_tags

from tests.support.dated_crashes import on_android
from tests.support.installs import crashes_on, phones
from tests.support.release_crashes import in_one_of

pytestmark = pytest.mark.usefixtures("june_20")
LIST = "/projects/app/"


@pytest.fixture
def client(signed_in, viewer):
    return signed_in(viewer)


@pytest.fixture
def old(project):
    """Return the crashes of an issue that 2.1 made rarer. Another is new in 2.1."""
    on_android(project, "young", app_version="2.1", ago=1)
    on_android(project, "young", app_version="v2.1")
    crashes = [("2.0", 50), ("2.1", 3), ("2.0", 2), ("2.0", 0)]
    return [on_android(project, "old", app_version=version, ago=ago) for version, ago in crashes]


def rows(response):
    return [(row.issue.title, row.in_window, row.days) for row in response.context["rows"]]


def test_counts_sort_and_sparkline_follow_the_filter(client, old):
    response = client.get(LIST, {"q": "release:2.1 since:4d", "sort": "count"})

    assert rows(response) == [("young", 2, [0, 0, 1, 1]), ("old", 1, [1, 0, 0, 0])]
    text = strip_tags(response.text)
    assert "Counting crashes in release 2.1, from 17 Jun 2025 (UTC)." in text
    assert "Last 4 days" in text
    assert "Counting" not in client.get(LIST).text


@pytest.mark.parametrize(
    ("query", "label", "bars"),
    [
        ("release:2.0", "Last 30 days", [0] * 27 + [1, 0, 1]),
        ("since:60d", "Last 60 days", [0] * 4 + [1] + [0] * 23 + [2, 1]),
        ("until:2025-06-17", "30 days to 17 Jun", [0] * 29 + [1]),
        ("since:2025-06-18 until:2025-06-18", "18 Jun", [1]),
        ("since:today until:2050-01-01", "Today", [1]),
    ],
)
def test_the_sparkline_spans_the_days_asked_for(client, old, query, label, bars):
    response = client.get(LIST, {"q": f"old {query}"})
    assert response.context["spark_range"].label == label
    assert response.context["rows"][0].days == bars


def test_ambiguous_crashes_are_drawn_once_and_mentioned(client, project):
    in_one_of(project, ["2.0", "2.0.1"], "unsure")
    response = client.get(LIST, {"q": "release:>=2 since:2d"})
    assert rows(response) == [("unsure", 1, [0, 1])]
    assert "releases 2.0 and 2.0.1" in response.text
    assert "may belong to another release" in response.text


def test_installations_follow_one_release_and_are_called_totals_otherwise(client, project):
    crashes_on(project, phones(5), "old", app_version="2.0")
    crashes_on(project, ["looping"] * 4, "old", app_version="2.1")
    crashes_on(project, phones(3), "young", app_version="2.1")

    def installs(query):
        page = client.get(LIST, {"q": query, "sort": "installs"}).text
        return re.findall(r'title="(\d+) installation', page), "each issue’s total" in page

    assert installs("release:2.1") == (["3", "1"], False)
    assert installs("release:>=2.0") == (["6", "3"], True)
    assert installs("release:2.1 since:2020-01-01") == (["6", "3"], True)


def test_app_version_keeps_the_totals_and_offers_the_release(client, old):
    response = client.get(LIST, {"q": "is:open app_version:>=2.1", "sort": "count"})
    assert [row[:2] for row in rows(response)] == [("old", None), ("young", None)]
    assert response.context["by_release"] == "is:open release:>=2.1"


def test_the_menus_offer_releases_and_one_period_at_a_time(client, old):
    response = client.get(LIST, {"q": "since:7d until:today"})
    menus = {menu.title: menu.choices for menu in response.context["menus"]}
    assert [(each.label, each.count) for each in menus["Release"]] == [("2.1", 3), ("2.0", 3)]
    assert [each.query for each in menus["Date"][:3]] == ["since:today", "", "since:14d"]


def test_a_release_that_is_not_known_is_pointed_out(client, old):
    assert "of such a release" in client.get(LIST, {"q": "release:21"}).text
    assert "of such a release" not in client.get(LIST, {"q": "release:2.1 nothing"}).text


@pytest.mark.parametrize(
    ("query", "index"),
    [
        ("release:latest", 1),
        ("app_version:>2.0", 1),
        ("release:2.0 until:yesterday", 2),
        ("first_release:2.0 since:60d until:30d", 0),
    ],
)
def test_a_hit_opens_a_crash_that_matches(client, old, query, index):
    link = client.get(LIST, {"q": query}).context["crash_filter"]
    assert client.get(f"/issues/{old[0].issue_id}/{link}").context["crash"] == old[index]


def test_an_issues_page_names_a_bad_value(client, old):
    response = client.get(f"/issues/{old[0].issue_id}/", {"q": "since:soon"})
    assert "since: takes a day" in response.text
    assert response.context["crash"] == old[-1]


def test_the_api_keeps_count_and_adds_the_filtered_one(with_token, old):
    api = with_token("read")

    def get(query):
        return api.get("/api/v1/projects/app/issues/", {"q": query, "sort": "count"})

    def counts(query):
        return [(each["count"], each["filtered_count"]) for each in get(query).json()["results"]]

    assert counts("") == counts("app_version:2.1") == [(4, 4), (2, 2)]
    assert counts("release:2.1") == [(2, 2), (4, 1)]
    assert get("release:>x").status_code == 400
