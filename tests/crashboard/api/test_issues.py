import pytest
from django.utils import timezone

from ingest.models import Crash, Issue
from tests.support.crashes import assert_counts_agree, backtrace, crash, tombstone

JSON = "application/json"


@pytest.fixture
def issue(project):
    return crash(project, backtrace("run"), os_version="26.4").issue


def route(issue, rest=""):
    return f"/api/v1/issues/{issue.pk}/{rest}"


def titles(api, **query):
    page = api.get("/api/v1/projects/app/issues/", query).json()
    return [issue["title"] for issue in page["results"]]


def test_the_list_has_every_status_and_date_until_narrowed(api, project, issue):
    for _ in range(2):
        old = crash(project, tombstone("decode", at="2019-01-01 10:00:00+0000")).issue
    api.patch(route(old), {"status": "resolved"}, JSON)
    assert titles(api) == ["run", "decode"]
    assert titles(api, sort="count") == ["decode", "run"]
    assert titles(api, q="is:resolved") == titles(api, q="os:android") == ["decode"]
    assert "sort" in api.get("/api/v1/projects/app/issues/?sort=best").json()["detail"]


def test_pages_lead_to_the_next(api, project):
    for name in ("alpha", "beta", "gamma"):
        crash(project, tombstone(name))
    first = api.get("/api/v1/projects/app/issues/?limit=2").json()
    second = api.get(first["next"]).json()
    assert second["next"] is None
    assert len({issue["id"] for issue in first["results"] + second["results"]}) == 3


def test_an_issue_has_the_documented_fields(api, issue, settings):
    found = api.get(route(issue)).json()
    assert found["url"] == f"{settings.CRASHBOARD_URL}/issues/{issue.pk}/"
    assert (found["short_id"], found["status"], found["count"]) == ("APP-1", "open", 1)
    assert found["first_seen"] == found["last_seen"]


def test_the_trend_has_a_series_for_each_os_version(api, project, issue):
    crash(project, backtrace("run"), os_version="26.5")
    trend = api.get(route(issue, "trend/")).json()
    assert (len(trend["days"]), trend["days"][-1]) == (30, timezone.now().date().isoformat())
    series = [(s["os_name"], s["os_version"], sum(s["counts"])) for s in trend["series"]]
    assert series == [("iOS", "26.4", 1), ("iOS", "26.5", 1)]
    assert api.get(route(issue, "trend/?days=0")).status_code == 400


def test_crashes_can_be_filtered(api, project, issue):
    newer = crash(project, backtrace("run"), os_version="26.5")
    assert len(api.get(route(issue, "crashes/")).json()["results"]) == 2
    (found,) = api.get(route(issue, "crashes/?os_version=26.5")).json()["results"]
    assert found["id"] == newer.pk


def test_json_is_read_under_curls_default_content_type(api, issue):
    response = api.patch(route(issue), '{"status": "ignored"}', "application/x-www-form-urlencoded")
    assert response.json()["status"] == "ignored"


def test_a_fixed_version_belongs_to_the_issues_only_os(api, issue):
    body = {"reference": "FB1234567", "fixed_in_version": "26.5"}
    assert api.post(route(issue, "filings/"), body, JSON).json()["fixed_in_os"] == "iOS"


def test_triage(api, issue, member):
    changed = api.patch(route(issue), {"resolved_in": "2.0", "assignee": "member"}, JSON).json()
    assert (changed["status"], changed["resolved_in"], changed["assignee"]) == (
        "resolved",
        "2.0",
        "member",
    )
    assert api.post(route(issue, "comments/"), {"text": "Done"}, JSON).status_code == 201
    changed = api.patch(route(issue), {"status": "open", "assignee": None}, JSON).json()
    assert (changed["status"], changed["resolved_in"], changed["assignee"]) == ("open", None, None)
    history = [line["kind"] for line in api.get(route(issue, "history/")).json()["results"]]
    assert history == ["resolved", "assigned", "comment", "reopened", "assigned"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"status": "done"}, "status"),
        ({"assignee": "nobody"}, "no active user"),
        ({"status": "open", "resolved_in": "2"}, "Only a resolved issue"),
        ({"stauts": "resolved"}, "stauts"),
        ("{", "JSON"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(6),
)
def test_a_bad_change_is_named(api, issue, body, words):
    response = api.patch(route(issue), body, JSON)
    assert response.status_code in {400, 409}
    assert words in response.json()["detail"]


def test_the_id_of_a_merged_issue_goes_on_working(api, project, issue):
    other = crash(project, tombstone("decode")).issue
    assert api.post(route(issue, "merge/"), {"issues": [other.pk]}, JSON).json()["count"] == 2
    assert api.get(route(other)).json()["id"] == issue.pk
    assert api.delete(route(other)).status_code == 409
    assert api.post(route(other, "unmerge/")).json()["id"] == other.pk
    assert api.delete(route(other)).status_code == 204
    assert list(Issue.objects.all()) == [issue]


def test_a_crash_can_be_corrected_and_deleted(api, project, issue):
    url = f"/api/v1/crashes/{issue.crashes.get().pk}/"
    body = {
        "os_version": "26.5",
        "device": None,
        "tags": {"unit": "gpu"},
        "occurred_at": "2026-01-02",
    }
    fixed = api.patch(url, body, JSON).json()
    assert (fixed["os_version"], fixed["tags"]) == ("26.5", {"unit": "gpu"})
    assert fixed["occurred_at"] == "2026-01-02T00:00:00Z"
    assert_counts_agree(project)
    assert api.delete(url).status_code == 204
    assert not Crash.objects.exists()


def test_upstream_and_filings(api, project):
    issue = crash(project, tombstone("xnn_run_operator")).issue
    answer = api.get(route(issue, "upstream/")).json()
    assert answer["targets"][0]["url"].startswith("https://github.com/google/XNNPACK/issues/new?")
    assert "xnn_run_operator" in answer["title"]
    assert "xnn_run_operator" in answer["report"]

    assert (
        api.post(route(issue, "filings/"), {"reference": "javascript:1"}, JSON).status_code == 400
    )
    filed = api.post(route(issue, "filings/"), {"reference": "FB1234567"}, JSON).json()
    url = f"/api/v1/filings/{filed['id']}/"
    assert api.patch(url, {"state": "confirmed"}, JSON).json()["reference"] == "FB1234567"
    assert api.get(route(issue, "filings/")).json()["results"][0]["state"] == "confirmed"
    assert api.delete(url).status_code == 204


@pytest.mark.parametrize(
    "query", [{"since": "0001-01-01T00:00:00+10:00"}, {"before": "9999-12-31T23:59:59-10:00"}]
)
def test_a_time_at_the_end_of_the_calendar_is_refused(api, issue, query):
    response = api.get(route(issue, "crashes/"), query)
    assert response.status_code == 400
    assert response.json()["detail"].startswith(f"{next(iter(query))}: ")


def test_resolving_again_keeps_the_version_unless_it_is_taken_away(api, project):
    url = route(crash(project, tombstone("decode")).issue, "")
    api.patch(url, {"resolved_in": "2.0"}, JSON)
    assert api.patch(url, {"status": "resolved"}, JSON).json()["resolved_in"] == "2.0"
    assert api.patch(url, {"resolved_in": None}, JSON).json()["resolved_in"] is None


def test_json_over_its_limit_is_told_the_limit(api, issue, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    response = api.post(route(issue, "comments/"), {"text": "x" * 1000}, JSON)
    assert response.status_code == 413
    assert "may hold 1,000 bytes" in response.json()["detail"]
