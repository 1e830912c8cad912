"""The list of releases, and a release's page."""

import re
from datetime import date, timedelta
from html import unescape
from urllib.parse import urljoin

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from crashboard.dashboard.presenters.verdict_panel import IntervalPlot
from crashboard.dashboard.views import release, releases
from crashboard.releases.ratios import Ratio
from tests.support.crashes import tombstone, upload
from tests.support.pages import query_count
from tests.support.release_crashes import in_one_of
from tests.support.sessions import add_sessions, post_usage
from tests.support.shipped import ship

LIST = "/projects/app/releases/"
DAY = date(2026, 6, 15)


@pytest.fixture
def client(signed_in, viewer, project):
    return signed_in(viewer)


def add_crashes(project, version, function, count=1, day=DAY, **metadata):
    reports = [tombstone(function, at=f"{day} 10:00:00+0000") for _ in range(count)]
    upload(project, "".join(reports), app_version=version, **metadata)


def words(response):
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(response.text.replace("</t", " </t"))).split())


def drawn(response):
    """Return each chart's lines, without their gaps."""
    return {
        chart.title: {
            line.label: [value for value in line.values if value is not None]
            for line in chart.lines
        }
        for chart in response.context["panels"]
    }


def test_without_releases_the_list_says_how_to_get_them(client, project):
    assert "Once crashes or sessions arrive" in words(client.get(LIST))
    add_crashes(project, "", "decode")
    assert "No crash of this project states an app version" in words(client.get(LIST))


def test_the_list_has_each_releases_figures_newest_first(client, project):
    add_sessions(project, "2.9", DAY, 75_000, crashed=3)
    add_sessions(project, "2.10", DAY, 25_000, crashed=50)
    add_crashes(project, "2.9", "decode", 3, install="one phone")
    add_crashes(project, "2.10", "decode", 2)

    page = client.get(LIST)

    rows = "2.10 15 Jun 2026 25% 99.80% 25k 2 Unknown 2.9 15 Jun 2026 75% 99.996% 75k 3 1"
    assert rows in words(page)
    assert "2.10: Worse than 2.9" in words(page)
    assert "not rates" not in words(page)
    assert drawn(page)["Adoption"] == {"2.9": [0.75], "2.10": [0.25]}


def test_the_latest_release_is_not_a_debug_build(client, project):
    for version, sessions in {"1.0": 9000, "1.1": 9000, "debug": 3}.items():
        add_sessions(project, version, DAY, sessions)
    assert client.get(LIST).context["latest"]["version"] == "1.1"


@pytest.mark.parametrize(("sessions", "latest"), [(2_000, "1.1"), (20_000, "nightly")])
def test_a_named_release_is_the_latest_only_if_most_use_names(client, project, sessions, latest):
    for version, count in {"1.0": 9000, "1.1": 9000, "nightly": sessions}.items():
        add_sessions(project, version, DAY, count)
    assert client.get(LIST).context["latest"]["version"] == latest


def test_a_rate_says_how_many_crashes_its_posted_sessions_omit(client, project):
    post_usage(project, "2.0", DAY, 10_000)
    add_crashes(project, "2.0", "decode", 1)
    assert "omits" not in words(client.get(LIST))
    add_crashes(project, "2.0", "decode", 3, day=DAY + timedelta(1))
    assert "99.99% omits 3 crashes" in words(client.get(LIST))


@pytest.mark.parametrize("url", [LIST, f"{LIST}2.1/"])
def test_without_sessions_there_are_shares_and_no_rates(client, project, url):
    add_crashes(project, "2.0", "decode", 1)
    add_crashes(project, "2.1", "decode", 3)

    page = client.get(url)

    assert "These are shares of crashes, not rates" in words(page)
    assert "PUT /api/v1/projects/app/usage/" in words(page)
    assert "Crash-free" not in words(page)
    assert drawn(page)["Share of crashes"] == {"2.0": [0.25], "2.1": [0.75]}


def test_crashes_that_may_be_a_releases_are_shown_apart(client, project):
    in_one_of(project, ["2.0", "2.0.1"], "decode")
    assert words(client.get(LIST)).count("0 +1 possible") == 2


def test_installations_say_how_many_crashes_they_cover(client, project):
    add_crashes(project, "2.0", "decode", 2, install="one phone")
    add_crashes(project, "2.0", "decode", 3)
    assert "5 1 in 2 crashes" in words(client.get(LIST))


def test_many_releases_are_paged_and_the_most_used_is_always_drawn(client, project, monkeypatch):
    monkeypatch.setattr(releases, "PAGE_SIZE", 10)
    for minor in range(12):
        add_sessions(project, f"1.{minor}", DAY, 9000 if minor == 2 else 100)

    first, second = client.get(LIST), client.get(LIST, {"page": 2})

    assert list(drawn(first)["Adoption"]) == ["1.2", "1.7", "1.8", "1.9", "1.10", "1.11"]
    assert [row.version for row, _ in second.context["rows"]] == ["1.1", "1.0"]


def test_a_handful_of_sessions_is_drawn_only_on_its_own_page(client, project):
    add_sessions(project, "1.0", DAY, 10_000, crashed=10)
    add_sessions(project, "1.1", DAY, 4, crashed=1)
    assert drawn(client.get(LIST))["Crash-free sessions"] == {"1.0": [0.999]}
    assert drawn(client.get(f"{LIST}1.1/"))["Crash-free sessions"]["1.1"] == [0.75]


def test_a_day_whose_installations_are_unknown_is_no_zero(client, project):
    add_crashes(project, "1.0", "decode", 2, day=DAY - timedelta(2), install="one phone")
    add_crashes(project, "1.0", "decode", 2)
    lines = drawn(client.get(f"{LIST}1.0/"))
    assert lines["Crashes"] == {"1.0": [2, 0, 2]}
    assert lines["Installations affected"] == {"1.0": [1, 0]}


def test_a_release_is_compared_with_the_previous_or_a_chosen_one(client, project):
    for version, crashed in {"1.0": 400, "1.1": 20, "1.2": 100}.items():
        add_sessions(project, version, DAY, 20_000, crashed)
    url = f"{LIST}v1.2/"

    assert "Worse than 1.1" in words(client.get(url))
    assert "Better than 1.0" in words(client.get(url, {"against": "v1.0"}))
    assert "no earlier release" in words(client.get(f"{LIST}1.0/"))


@pytest.mark.parametrize(
    ("against", "complaint"),
    [("0.9", "has no release “0.9”"), ("0\0.9", "has no release"), ("1.1", "with itself")],
)
def test_a_wrong_choice_is_named_and_the_previous_release_is_used(
    client, project, against, complaint
):
    add_crashes(project, "1.0", "decode")
    add_crashes(project, "1.1", "decode")
    text = words(client.get(f"{LIST}1.1/", {"against": against}))
    assert complaint in text
    assert "The comparison is with 1.0 instead" in text


@pytest.mark.parametrize("version", ["9.9", "%00", "x" * 500])
def test_an_unknown_release_is_not_found(client, project, version):
    add_crashes(project, "1.0", "decode")
    assert client.get(f"{LIST}{version}/").status_code == 404


@pytest.mark.parametrize(
    "version",
    [
        "feature/new ui",
        "..",
        "a/../b",
        "/a//b/",
        "50%25",
        "a?b#c&d",
        "a\\b",
        "a\nb",
        '"><u>',
        "版本",
    ],
)
def test_any_version_has_a_page_that_a_browser_reaches(client, project, version):
    add_sessions(project, version, DAY, 10)
    [link] = set(re.findall(rf'href="({LIST}[^"]+)"', client.get(LIST).text))
    page = client.get(urljoin("http://testserver/", unescape(link)))
    assert page.context["release"].version == version
    assert "<u>" not in page.text


def test_an_ordinary_version_stays_readable_in_its_address():
    assert reverse("release", args=["app", "ios/2.1 beta"]) == f"{LIST}ios/2.1%20beta/"


def test_crash_free_rates_by_os_stand_beside_the_other_releases(client, project):
    add_sessions(project, "1.0", DAY, 1000, 1, "Android", "15")
    add_sessions(project, "1.1", DAY, 200, 4, "Android", "15")
    add_sessions(project, "1.1", DAY, 50, 0, "Android", "16")
    table = "Android 16 50 *100% Android 15 200 98.00% 99.90% * Of fewer than 100 sessions"
    assert table in words(client.get(f"{LIST}1.1/"))


def test_libraries_are_compared_once_both_releases_have_builds(client, project):
    add_crashes(project, "1.0", "decode")
    add_crashes(project, "1.1", "decode")
    assert "To see which libraries changed" in words(client.get(f"{LIST}1.1/"))

    ship("1.0", "libapp-1", "libcodec-1")
    ship("1.1", "libapp-2", "libcodec-1", "libnew-1")
    expected = "Changed libapp.so Unchanged libcodec.so Uploaded only for 1.1 libnew.so"
    assert expected in words(client.get(f"{LIST}1.1/"))


def test_a_release_that_has_only_builds_shows_its_libraries(client, project):
    add_crashes(project, "1.0", "decode")
    ship("1.0", "libapp-1")
    ship("1.1", "libapp-2")
    text = words(client.get(f"{LIST}v1.1/"))
    assert "No verdict against 1.0" in text
    assert "Changed libapp.so" in text


def test_a_long_group_of_issues_is_cut_until_more_are_asked_for(client, project, monkeypatch):
    monkeypatch.setattr(release, "FEW_ISSUES", 2)
    for function in ("decode", "render", "mix"):
        add_crashes(project, "1.0", function)

    few, more = client.get(f"{LIST}1.0/"), client.get(f"{LIST}1.0/", {"issues": "more"})

    assert "Issues: 3 new" in words(few)
    assert (few.text.count("data-row"), "Show more" in few.text) == (2, True)
    assert (more.text.count("data-row"), "Show more" in more.text) == (3, False)


@pytest.mark.parametrize("url", [LIST, f"{LIST}3.0/"])
def test_queries_do_not_grow_with_releases_or_issues(client, project, url):
    def add(version, function):
        add_sessions(project, version, DAY, 5000, 1)
        add_crashes(project, version, function, install=function)

    add("2.0", "decode")
    add("3.0", "render")
    before = query_count(client, url)
    for name in ("mix", "play", "seek"):
        add(f"1.{ord(name[0])}", name)
        add("3.0", f"{name}_again")
    assert query_count(client, url) == before


@pytest.mark.parametrize(
    ("ratio", "places"),
    [
        (Ratio(1, 0.5, 2), (2, "0.0%", "50.0%", "100.0%")),
        (Ratio(5**0.5, 1, 5), (5, "50.0%", "75.0%", "100.0%")),
        (Ratio(0, 0, 1), (10, "0.0%", "0.0%", "50.0%")),
        (Ratio(None, 40, None), (10, "100.0%", "", "100.0%")),
    ],
)
def test_the_interval_stays_on_its_scale(ratio, places):
    plot = IntervalPlot(ratio)
    assert (plot.reach, plot.start, plot.point, plot.end) == places
