"""The app version in which an issue is resolved, from the form and from the API."""

import pytest

from ingest.models import Issue
from ingest.versions import normalise
from tests.support.crashes import backtrace, crash


def crash_in(project, version):
    return crash(project, backtrace("decode"), app_version=version).issue


@pytest.fixture
def by_form(signed_in, member):
    def resolve(issue, version):
        form = {"issue": issue.pk, "status": "resolved", "resolved_in": version}
        page = signed_in(member).post("/projects/app/triage/", form, follow=True)
        return str(*page.context["messages"])

    return resolve


@pytest.fixture
def by_api(with_token):
    def resolve(issue, version):
        answer = with_token("write").patch(
            f"/api/v1/issues/{issue.pk}/", {"resolved_in": version}, "application/json"
        )
        assert answer.json()["resolved_in"] == normalise(version)

    return resolve


@pytest.mark.parametrize("way", ["by_form", "by_api"])
@pytest.mark.parametrize("version", ["V2.4.0", "version 2.4", "2,4"])
def test_what_can_be_understood_is_judged_rightly(request, project, way, version):
    request.getfixturevalue(way)(crash_in(project, "2.0"), version)
    assert crash_in(project, "2.3.9").status == "resolved"
    assert crash_in(project, "2.4").status == "open"


@pytest.mark.parametrize("version", ["next release", "2.4 or 2.5", "2 weeks", "3f2a9c1"])
def test_the_form_refuses_the_rest_and_the_api_takes_it(
    by_form, by_api, project, other_project, version
):
    crash_in(other_project, version)
    issue = crash_in(project, "2.0")
    assert f"“{version}” is not one version number" in by_form(issue, version)
    assert project.issues.get().status == "open"
    by_api(issue, version)


@pytest.mark.parametrize(("version", "other"), [("nightly", "stable"), ("3f2a9c1", "9b00c4e")])
def test_a_word_or_hash_that_the_project_has_seen_can_be_used(by_form, project, version, other):
    crash(project, backtrace("render"), app_version=version)
    assert by_form(crash_in(project, other), version) == "Resolved APP-2."
    assert crash_in(project, other).status == "resolved"
    assert crash_in(project, version).status == "open"


@pytest.mark.parametrize(
    ("seen", "version", "warning"),
    [
        ("2.0", "next release", "“next release” cannot be compared with other versions"),
        ("3f2a9c1", "3f2a9c1", "Only a crash with exactly that app version will reopen"),
        ("3f2a9c1", "2.4", "No crash of this issue has an app version that can be compared"),
        ("", "2.4", "No crash of this issue has an app version that can be compared"),
        ("1.0", "2 weeks", "Crashes from app versions after 2 will reopen"),
    ],
)
def test_the_page_warns_of_a_version_that_may_miss_a_regression(
    by_api, signed_in, viewer, project, seen, version, warning
):
    issue = crash_in(project, seen)
    by_api(issue, version)
    assert warning in signed_in(viewer).get(f"/issues/{issue.pk}/").text


@pytest.mark.parametrize(("version", "is_marked"), [("V2.4", False), ("next release", True)])
def test_only_such_a_version_is_marked(by_api, signed_in, viewer, project, version, is_marked):
    by_api(crash_in(project, "2.0"), version)
    client, issue = signed_in(viewer), Issue.objects.get()
    assert ("fixed-in-warning" in client.get(f"/issues/{issue.pk}/").text) is is_marked
    assert ("Version not comparable" in client.get("/projects/app/?q=").text) is is_marked


@pytest.mark.parametrize(("version", "earlier"), [("2_4", "2_3"), ("2026-12-30", "2026-11-05")])
def test_a_version_without_dots_is_for_projects_that_write_them_so(
    by_form, project, version, earlier
):
    assert f"written like “{version}”" in by_form(crash_in(project, "2.3"), version)
    by_form(crash_in(project, earlier), version)
    assert crash_in(project, earlier).status == "resolved"
    assert crash_in(project, version).status == "open"
