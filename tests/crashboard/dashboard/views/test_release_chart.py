import csv

from crashboard.stats.trends import MAX_RELEASES
from tests.support.dated_crashes import days_ago, on_android


def chart_of(client, issue, query):
    return client.get(f"/issues/{issue.pk}/?{query}").context["trend"].chart


def figures(chart):
    return [(series.version.label, series.counts[-3:]) for series, _ in chart.legend]


def test_a_chart_splits_by_release_and_loses_no_crash(signed_in, viewer, project):
    for version, ago in [("2.10", 0), ("v2.9", 2), ("2.9 (41)", 1), ("", 1), ("2.9", 1)]:
        issue = on_android(project, "decode", app_version=version, ago=ago).issue
    on_android(project, "other", app_version="3.0")

    chart = chart_of(signed_in(viewer), issue, "by=app")

    assert figures(chart) == [
        ("2.9", [1, 2, 0]),
        ("2.10", [0, 0, 1]),
        ("Unknown or ambiguous", [0, 1, 0]),
    ]
    assert [css for _, css in chart.legend] == ["colour-0", "colour-1", "colour-unknown"]


def test_the_smallest_of_many_releases_are_added_up(signed_in, viewer, project):
    for number in [*range(MAX_RELEASES + 2), *range(2, MAX_RELEASES + 2)]:
        issue = on_android(project, "decode", app_version=f"1.{number}").issue

    shown = figures(chart_of(signed_in(viewer), issue, "by=app"))

    assert (shown[0], shown[-1]) == (("1.2", [0, 0, 2]), ("Other versions", [0, 0, 2]))
    assert len(shown) == MAX_RELEASES + 1


def test_a_project_with_no_versions_is_not_offered_the_split(signed_in, viewer, project):
    issue = on_android(project, "decode").issue

    response = signed_in(viewer).get(f"/issues/{issue.pk}/?by=app")

    assert response.context["trend"].by == "exact"
    assert "by-app" not in response.text
    assert "release-mark" not in response.text


def test_releases_are_marked_even_if_the_issue_never_hit_them(signed_in, viewer, project):
    issue = on_android(project, "decode", app_version="1.0", ago=40).issue
    for version, ago in [("1.1", 20), ("1.2", 15), ("1.3", 2), ("1.3.1", 1), ("1.3.2", 1)]:
        on_android(project, "other", app_version=version, ago=ago)

    marks = chart_of(signed_in(viewer), issue, "days=30").marks()

    assert [(mark.label, mark.is_wide_only, len(mark.releases)) for mark in marks] == [
        ("1.3.2", False, 2),
        ("", True, 1),
        ("1.2", False, 1),
        ("1.1", True, 1),
    ]


def test_a_version_stays_text_in_the_chart_and_its_csv(signed_in, viewer, project):
    issue = on_android(project, "decode", app_version="=1&<b>").issue
    client = signed_in(viewer)

    page = client.get(f"/issues/{issue.pk}/?by=app").text
    rows = list(csv.reader(client.get(f"/issues/{issue.pk}/trend.csv?by=app").text.splitlines()))

    assert "1&<b>" not in page
    assert "?release=%3D1%26%3Cb%3E" in page
    assert (rows[0], rows[-1]) == (["Day", "'=1&<b>", "Total"], [f"{days_ago(0):%F}", "1", "1"])
