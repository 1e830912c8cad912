import pytest
from django.urls import reverse

from crashboard.upstream.models import Filing, Library, OwnTracker
from ingest.issues import merging
from tests.support.crashes import crash, tombstone

TRACKERS = "/projects/app/trackers/"
FILING = {"reference": "FB1234567", "state": "filed"}
TRACKER = {"tracker_kind": "github", "tracker_url": "https://github.com/acme/app"}


@pytest.fixture
def issue(project):
    return crash(project, tombstone("xnn_run_operator", "Player::tick()")).issue


@pytest.fixture
def url(issue):
    return reverse("issue-upstream", args=[issue.pk])


def test_a_viewer_sees_owners_and_report_but_no_form(url, viewer, signed_in):
    page = signed_in(viewer).get(url).text
    assert page.index("<h3>XNNPACK") < page.index("<h3>Your app")
    assert "https://github.com/google/XNNPACK/issues/new?" in page
    assert "filings/new" not in page


def test_the_download_is_the_report_on_the_page(url, viewer, signed_in):
    client = signed_in(viewer)
    download = client.get(f"{url}report.md")
    assert download.text == client.get(url).context["issue_report"].report
    assert download["Content-Disposition"] == 'attachment; filename="app-1-report.md"'


def test_a_link_that_had_to_be_cut_says_so(project, member, signed_in):
    deep = crash(project, tombstone(*(f"xnn_{'step' * 15}_{n}" for n in range(100)))).issue
    assert "shortened report" in signed_in(member).get(f"/issues/{deep.pk}/upstream/").text


def test_crash_text_and_workarounds_stay_text(project, member, signed_in):
    issue = crash(project, tombstone("xnn_run", message="<img src=x>")).issue
    Filing.objects.create(issue=issue, reference="https://example.com/<u>", workaround="<u>")
    page = signed_in(member).get(f"/issues/{issue.pk}/upstream/").text
    assert "&lt;img src=x&gt;" in page
    assert "<img src=x" not in page
    assert "<u>" not in page


def test_recording_editing_and_removing_are_in_the_history(issue, url, member, signed_in):
    client = signed_in(member)
    client.post(f"{url}filings/new/", FILING)
    edit = f"{url}filings/{issue.filings.get().pk}/"
    fields = dict(FILING)
    for change in (
        {},
        {"workaround": "Use the CPU."},
        {"state": "fixed"},
        {"fixed_in_os": "iOS", "fixed_in_version": "26.6"},
    ):
        fields |= change
        assert client.post(edit, fields).url == url
    client.post(f"{edit}remove/")

    assert not issue.filings.exists()
    assert [(line.actor, line.text) for line in issue.history()] == [
        (member, f"FB1234567 ({change})")
        for change in ("filed", "workaround changed", "fixed", "fixed in iOS 26.6", "removed")
    ]


def test_a_bad_filing_is_explained_and_its_input_kept(url, member, signed_in):
    fields = FILING | {"reference": "javascript:alert(1)", "workaround": "A long story"}
    page = signed_in(member).post(f"{url}filings/new/", fields).text
    assert "such as FB1234567" in page
    assert "A long story" in page
    assert not Filing.objects.exists()


@pytest.mark.parametrize(("fixed_in", "flagged"), [("15", True), ("16", False)])
def test_crashes_at_or_after_the_fix_are_flagged(issue, url, viewer, signed_in, fixed_in, flagged):
    Filing.objects.create(issue=issue, **FILING, fixed_in_os="Android", fixed_in_version=fixed_in)
    assert ("1 crash on Android 15." in signed_in(viewer).get(url).text) is flagged


def test_a_merged_issue_leads_to_its_survivor(project, issue, url, member, signed_in):
    survivor = merging.merge(crash(project, tombstone("other")).issue, [issue], None)
    assert signed_in(member).get(url).url == f"/issues/{survivor.pk}/upstream/"
    signed_in(member).post(f"{url}filings/new/", FILING)
    assert Filing.objects.get().issue == survivor


def test_filing_needs_a_member_and_trackers_an_admin(
    project, issue, url, viewer, member, signed_in
):
    filing = Filing.objects.create(issue=issue, **FILING)
    library = Library.objects.create(project=project, name="Acme", symbols="acme::*", **TRACKER)
    for path in ("new/", f"{filing.pk}/", f"{filing.pk}/remove/"):
        assert signed_in(viewer).post(f"{url}filings/{path}", FILING).status_code == 403
    for path in (
        "",
        "remove/",
        "libraries/new/",
        f"libraries/{library.pk}/",
        f"libraries/{library.pk}/remove/",
    ):
        assert signed_in(member).post(TRACKERS + path, TRACKER).status_code == 403


def test_a_row_is_reached_only_through_its_parent(other_project, url, admin, signed_in):
    filing = Filing.objects.create(issue=crash(other_project, tombstone("other")).issue, **FILING)
    library = Library.objects.create(
        project=other_project, name="Acme", symbols="acme::*", **TRACKER
    )
    for path in (f"{url}filings/{filing.pk}/", f"{TRACKERS}libraries/{library.pk}/"):
        assert signed_in(admin).get(path).status_code == 404
        assert signed_in(admin).post(f"{path}remove/").status_code == 404


@pytest.mark.parametrize(
    ("kind", "address", "opens"),
    [
        ("github", "https://github.com/acme/app", "https://github.com/acme/app/issues/new?"),
        (
            "gitlab",
            "https://git.example.com/acme/app",
            "https://git.example.com/acme/app/-/issues/new?",
        ),
        (
            "jira",
            "https://jira.example.com/?pid=1&issuetype=2",
            "https://jira.example.com/secure/CreateIssueDetails!init.jspa?",
        ),
        (
            "google",
            "https://issuetracker.google.com/issues/new?component=5",
            "https://issuetracker.google.com/issues/new?component=5",
        ),
        ("link", "https://example.com/bugs", "https://example.com/bugs"),
    ],
)
def test_the_projects_own_tracker_can_be_of_every_kind(url, admin, signed_in, kind, address, opens):
    client = signed_in(admin)
    client.post(TRACKERS, TRACKER)
    client.post(TRACKERS, {"tracker_kind": kind, "tracker_url": address})
    assert f'href="{opens}' in client.get(url).text
    client.post(f"{TRACKERS}remove/")
    assert not OwnTracker.objects.exists()


def test_a_bad_tracker_is_explained(project, admin, signed_in):
    fields = {"tracker_kind": "link", "tracker_url": "https://example.com/", "template": "bug.md"}
    assert "Only GitHub takes a template" in signed_in(admin).post(TRACKERS, fields).text
