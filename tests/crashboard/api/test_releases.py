"""Listing and comparing releases, and posting their usage."""

from datetime import timedelta
from urllib.parse import quote

import pytest
from django.utils import timezone

from crashboard.api.serializers import usage
from ingest.models import Usage
from tests.support.crashes import backtrace, crash
from tests.support.sessions import add_sessions
from tests.support.shipped import ship

RELEASES, USAGE = "/api/v1/projects/app/releases/", "/api/v1/projects/app/usage/"
ROW = {
    "day": "2026-06-15",
    "app_version": "2.1",
    "os_name": "iOS",
    "os_version": "26.4",
    "sessions": 200,
}


@pytest.fixture
def put(api, project):
    return lambda rows: api.put(USAGE, rows, content_type="application/json")


@pytest.fixture
def day():
    return timezone.now().date() - timedelta(2)


def crash_in(project, version, day="2026-06-15", function="run", **facts):
    facts |= {"os_version": "26.4", "occurred_at": f"{day}T10:00:00+00:00"}
    return crash(project, backtrace(function), app_version=version, **facts)


def test_posted_counts_give_a_release_its_rate(api, project, put):
    crash_in(project, "2.1", install="a")
    for _ in range(2):
        answer = put([ROW, ROW | {"os_name": "android", "os_version": 15, "sessions": 50}])
        assert (answer.status_code, answer.json()) == (200, {"rows": 2})
    android = {"os_name": "Android", "os_version": "15", "sessions": 50}
    ios = {"os_name": "iOS", "os_version": "26.4", "sessions": 200}
    assert api.get(RELEASES).json()["results"] == [
        {
            "version": "2.1",
            "first_day": "2026-06-15",
            "adoption": 1,
            "crashes": 1,
            "possible_crashes": 0,
            "crash_share": 1,
            "installs": 1,
            "sessions": 250,
            "posted_sessions": 250,
            "crash_free": 0.996,
            "crashed_sessions": 1,
            "abnormal_sessions": 0,
            "unhandled_sessions": 0,
            "by_os": [
                android | {"crashed_sessions": 0, "crash_free": 1},
                ios | {"crashed_sessions": 1, "crash_free": 0.995},
            ],
        }
    ]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (ROW | {"day": "15/06/2026"}, "day: Give a day such as"),
        (ROW | {"day": "2999-01-01"}, "day: Give a day from 2008-01-01 to"),
        (ROW | {"sessions": -1}, "sessions: Ensure this value is greater"),
        (ROW | {"sessions": 10**30}, "sessions: Ensure this value is less"),
        (ROW | {"sessions": 1.5}, "sessions: A valid integer"),
        (ROW | {"sessions": True}, "sessions: A valid integer"),
        (ROW | {"app_version": " "}, "app_version: This field may not be blank"),
        (ROW | {"app_version": 2.10}, "app_version: Put it in quotes"),
        (ROW | {"app_version": "2\0"}, "app_version: It holds a control character"),
        (ROW | {"os_name": "\ud800"}, "os_name: It holds a control character"),
        (ROW | {"os_version": "9" * 101}, "os_version: It is longer than 100"),
        (ROW | {"device": "Pixel 9"}, "There is no field 'device'"),
        ({"day": "2026-06-15", "sessions": 1}, "app_version: This field is required"),
        ("2.1", "Expected a dictionary"),
        (None, "null"),
    ],
)
def test_a_wrong_row_is_named_and_nothing_is_stored(put, wrong, cause):
    answer = put([ROW, wrong])
    assert answer.status_code == 400
    assert answer.json()["detail"].startswith("Nothing was stored, since row 2 of 2 is wrong.")
    assert cause in answer.json()["detail"]
    assert not Usage.objects.exists()


def test_usage_is_a_bounded_list_whose_rows_need_no_os(put, monkeypatch):
    monkeypatch.setattr(usage, "MAX_ROWS", 2)
    assert "Send a JSON list" in put(ROW).json()["detail"]
    assert "at most 2 rows" in put([ROW] * 3).json()["detail"]
    assert put([]).status_code == 200
    put([{"day": "2026-06-15", "app_version": "2.1", "os_name": None, "sessions": 5}])
    assert Usage.objects.values_list("os_name", "os_version", "sessions").get() == ("", "", 5)


def test_releases_are_paged_newest_first(api, project, other_project, day):
    for version in ("2.9", "2.10", "2.10-rc.1"):
        add_sessions(project, version, day, 1)
    add_sessions(other_project, "3.0", day, 1)
    first = api.get(RELEASES, {"limit": 2}).json()
    second = api.get(first["next"]).json()
    versions = [release["version"] for release in first["results"] + second["results"]]
    assert (versions, second["next"]) == (["2.10", "2.10-rc.1", "2.9"], None)


def test_a_worse_release_comes_with_its_evidence_issues_and_libraries(api, project, day):
    add_sessions(project, "2.0", day, 10_000, crashed=50)
    add_sessions(project, "2.1", day, 10_000, crashed=200)
    new = crash_in(project, "2.1", day, install="a")
    ship("2.0", "libapp-1", "libsame-1")
    ship("2.1", "libapp-2", "libsame-1")

    release = api.get(f"{RELEASES}2.1/").json()
    assert (release["against"], release["verdict"]) == ("2.0", "worse")
    assert 1 < release["ratio"]["low"] < 4 < release["ratio"]["high"]
    assert release["evidence"]["expected"] == 50
    (issue,) = release["new"]
    assert issue.pop("comparison")["crashes"] == release["issue_totals"]["new"] == 1
    assert issue == api.get(f"/api/v1/issues/{new.issue_id}/").json()
    assert [release[group] for group in ("regressed", "worse", "better", "gone")] == [[]] * 4
    assert release["libraries"]["changed"] == ["libapp.so"]
    (used,) = (each for each in release["days"] if each["sessions"])
    assert (used["day"], used["adoption"], used["installs"]) == (str(day), 0.5, 1)
    assert api.get(f"{RELEASES}2.0/", {"against": "v2.1"}).json()["verdict"] == "better"


def test_without_sessions_there_is_no_rate_and_no_verdict(api, project):
    crash_in(project, "2.0")
    crash_in(project, "2.1")
    release = api.get(f"{RELEASES}2.1/").json()
    assert (release["verdict"], release["crash_share"], release["by_os"]) == ("unknown", 0.5, [])
    unknown = ("crash_free", "adoption", "installs", "ratio", "evidence", "libraries")
    assert [release[field] for field in unknown] == [None] * 6


@pytest.mark.parametrize("text", ["2.1", "v2.1", "com.example.app@2.1+42", "2.1 (42)", " V2.1 "])
def test_a_release_is_found_by_any_spelling(api, project, text):
    crash_in(project, "2.1")
    assert api.get(f"{RELEASES}{quote(text)}/").json()["version"] == "2.1"


@pytest.mark.parametrize("version", ["feature/x y", "100%?#&", "<b>\"é'", "a@b", "x/", ".."])
def test_a_version_may_hold_any_character(api, project, version):
    crash_in(project, version)
    assert api.get(f"{RELEASES}{quote(version, safe='')}/").json()["version"] == version


def test_a_release_is_known_once_its_builds_are(api, project):
    crash_in(project, "2.0")
    for address in ("2.1/", "2.0/?against=2.1", "2%00/"):
        answer = api.get(RELEASES + address)
        assert answer.status_code == 404
        assert answer.json()["detail"].endswith("Its newest releases are: 2.0.")
    ship("2.1", "libapp-1")
    release = api.get(f"{RELEASES}v2.1/").json()
    assert (release["version"], release["against"], release["verdict"]) == ("2.1", "2.0", "unknown")


def test_a_release_is_not_compared_with_itself(api, project):
    crash_in(project, "2.1")
    assert api.get(f"{RELEASES}2.1/", {"against": "v2.1"}).status_code == 400
