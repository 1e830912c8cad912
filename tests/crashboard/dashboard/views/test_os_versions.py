from crashboard.search.issues import find_issues
from ingest.issues import merging
from ingest.maintenance.delete import delete_crash
from tests.support.dated_crashes import on_android, on_ios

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
    assert (panel.days, panel.earlier) == ("90", 1)


def test_an_empty_project(signed_in, viewer, project):
    assert "No OS versions yet" in signed_in(viewer).get(PAGE).text
    assert signed_in(viewer).get("/projects/app/os-versions.csv").text.startswith("Day,Total")
