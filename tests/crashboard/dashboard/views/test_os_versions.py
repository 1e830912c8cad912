import html
import re

import pytest

from ingest.issues import merging
from ingest.maintenance.delete import delete_crash
from tests.support.dated_crashes import on_android, on_ios
from tests.support.search import find_issues

PAGE = "/projects/app/os-versions/"


def split(response):
    return [
        [(row.issue.title, row.on_version) for row in response.context[name]]
        for name in ("first_rows", "known_rows")
    ]


def test_it_opens_on_what_the_latest_version_broke(signed_in, viewer, project):
    for title, version, ago in [
        ("old", "26.3", 20),
        ("old", "26.4 beta", 2),
        ("broken", "26.4 beta", 3),
        ("broken", "26.4 beta", 1),
        ("late", "26.4", 5),
        ("late", "26.3", 1),
    ]:
        on_ios(project, title, os=version, ago=ago)
    on_android(project, "decode", os="9", ago=10)
    on_android(project, "decode", os="10", ago=9)
    client = signed_in(viewer)

    response = client.get(PAGE)

    assert response.context["chosen"].label == "iOS 26.4 beta"
    assert split(response) == [[("broken", 2)], [("old", 1)]]
    assert [
        (version.os.label, version.crashes, first)
        for version, _, first in response.context["versions"]
    ] == [
        ("Android 10", 1, None),
        ("Android 9", 1, 1),
        ("iOS 26.4", 1, 1),
        ("iOS 26.4 beta", 3, 1),
        ("iOS 26.3", 2, 1),
    ]
    assert "Also on older versions" not in response.text

    release = client.get(PAGE, {"os": "iOS", "version": "26.4"})
    assert split(release) == [[("late", 1)], []]
    assert "Also on older versions" in release.text
    assert [issue.title for issue in find_issues(project, str(release.context["first_on"]))] == [
        "late"
    ]
    assert client.get(PAGE, {"os": "iOS", "major": "26"}).context["first_count"] == 3


def test_of_two_versions_that_appeared_today_it_opens_on_the_later(signed_in, viewer, project):
    on_android(project, "decode", os="9")
    on_ios(project, "predict", os="26.4")
    assert signed_in(viewer).get(PAGE).context["chosen"].label == "iOS 26.4"


def test_the_first_version_follows_late_uploads_merges_and_deletions(project):
    def first_on():
        return list(project.systems.filter(is_first=True).values_list("os_version", flat=True))

    issue = on_android(project, "decode", os="15", ago=2).issue
    earlier = on_android(project, "decode", os="14", ago=5)
    assert first_on() == ["14"]
    delete_crash(earlier)
    assert first_on() == ["15"]
    merging.merge(issue, [on_android(project, "encode", os="13", ago=9).issue], None)
    assert first_on() == ["13"]


def test_an_old_crash_that_just_came_in_is_on_the_chart(signed_in, viewer, project):
    on_android(project, "decode", ago=400)
    assert signed_in(viewer).get(PAGE).context["trend"].earlier == 0
    on_android(project, "decode")
    panel = signed_in(viewer).get(PAGE).context["trend"]
    assert (panel.range, panel.earlier) == ("90", 1)


def test_an_empty_project(signed_in, viewer, project):
    assert "No OS versions yet" in signed_in(viewer).get(PAGE).text
    assert signed_in(viewer).get("/projects/app/os-versions.csv").text.startswith("Day,Total")


@pytest.mark.parametrize(
    ("arrivals", "expected"),
    [
        ("Android 15, Android 16, Android 9", "Android 16"),
        ("iOS 26.3, iOS 26.4, iOS 17.1", "iOS 26.4"),
        ("iOS 26.4, iOS 26.4, Android 9", "iOS 26.4"),
        ("Android 15, iOS 26.3, iOS 26.4, Android 9", "iOS 26.4"),
        ("iOS 26.3, iOS 26.4, Android 15, Android 16", "Android 16"),
        ("iOS 26.4, iOS 27.0 beta, iOS 26.5", "iOS 26.5"),
        ("iOS 26.4, iOS 27.1 beta, iOS 27.0 beta", "iOS 27.1 beta"),
    ],
)
def test_a_stray_crash_on_an_old_version_is_not_the_default(
    signed_in, viewer, project, arrivals, expected
):
    for day, label in enumerate(arrivals.split(", ")):
        name, version = label.split(" ", 1)
        add = on_ios if name == "iOS" else on_android
        add(project, "decode", os=version, ago=10 - day)
    assert signed_in(viewer).get(PAGE).context["chosen"].label == expected


def test_a_bar_leads_to_the_crashes_of_its_day(signed_in, viewer, project, other_project):
    decode, mix = (on_android(project, name, os="14", ago=2) for name in ("decode", "mix"))
    newer = on_android(project, "decode", os="15", ago=2)
    on_android(project, "decode", os="14", ago=1)
    on_android(other_project, "decode", os="14", ago=2)
    client = signed_in(viewer)
    bar = re.search(r'<a class="bar"[^>]* href="(?P<url>[^"]*)"', client.get(PAGE).text)
    url = html.unescape(bar["url"])

    def listed(url):
        return [crash for crash, _ in client.get(url).context["crashes"]]

    assert listed(url) == [newer, mix, decode]
    assert listed(f"{url}&os=Android&version=14") == [mix, decode]
    assert listed(f"{url}&after={mix.pk}") == [decode]
    assert "Enter a valid date" in client.get(PAGE, {"since": "soon"}).text
