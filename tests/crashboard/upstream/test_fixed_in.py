import pytest

from crashboard.upstream import filings
from crashboard.upstream.models import Filing
from ingest.issues import merging
from tests.support.crashes import backtrace, crash, tombstone

GITHUB = "https://github.com/google/XNNPACK/issues/12"
JIRA = "https://jira.example.com/browse/AB-12"
GOOGLE = "https://issuetracker.google.com/issues/12"
JSON = "application/json"


@pytest.fixture
def issue(project):
    return crash(project, tombstone("xnn_run", "main", os="15")).issue


@pytest.fixture
def client(signed_in, member):
    return signed_in(member)


def save(client, issue, filing="new", **fields):
    fields = {"reference": GITHUB, "state": "fixed"} | fields
    return client.post(f"/issues/{issue.pk}/upstream/filings/{filing}/", fields, follow=True)


@pytest.mark.parametrize(
    ("fields", "fixed_in"),
    [
        ({"fixed_in_version": "0.8.5"}, "XNNPACK 0.8.5"),
        ({"fixed_in_version": "0.8.5", "reference": "https://example.com/1"}, "version 0.8.5"),
        ({"fixed_in_version": "b4521"}, "XNNPACK b4521"),
        ({"fixed_in_version": "v12.1", "fixed_in_os": "library:XNNPACK"}, "XNNPACK 12.1"),
        ({"fixed_in_version": "12", "fixed_in_os": "library:library"}, "version 12"),
    ],
)
def test_a_librarys_fix_is_no_os_version_and_raises_no_alarm(
    client, project, issue, fields, fixed_in
):
    crash(project, backtrace("xnn_run", "main"), os_name="", os_version="15")
    assert f"Fixed in {fixed_in}" in save(client, issue, **fields).text
    assert Filing.objects.get().fixed_in_os == ""
    assert filings.past_fix(issue) == []
    assert f"Fixed upstream in {fixed_in}" in client.get(f"/issues/{issue.pk}/").text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"fixed_in_version": "12"}, "Choose the OS or the library"),
        ({"fixed_in_version": "0.8.5", "fixed_in_os": "Android"}, "Android has no version 0.8.5"),
        ({"fixed_in_version": "next release"}, "Enter a version"),
        ({"fixed_in_os": "library:XNNPACK"}, "both the library and its version"),
        ({"fixed_in_version": "0.8", "reference": "https://[/1"}, "such as FB1234567"),
    ],
)
def test_the_page_refuses_a_fix_that_it_would_have_to_guess(client, issue, fields, message):
    page = save(client, issue, **fields)
    assert message in page.text
    assert len(page.context["form"].errors) == 1
    assert not Filing.objects.exists()


@pytest.mark.parametrize(
    ("fields", "os_name", "library"),
    [
        ({"fixed_in_version": "12"}, "", "XNNPACK"),
        ({"fixed_in_version": "12.0 beta 2"}, "", "XNNPACK"),
        ({"fixed_in_version": "12", "reference": "https://github.com/a/b/issues/3"}, "Android", ""),
        ({"fixed_in_version": "12.1", "reference": "https://github.com/a/b/issues/3"}, "", "b"),
        ({"fixed_in_version": "9.1.2", "reference": JIRA}, "", "library"),
        ({"fixed_in_version": "120", "reference": JIRA}, "", "library"),
        ({"fixed_in_version": "12", "reference": JIRA}, "Android", ""),
        ({"fixed_in_version": "12.1", "reference": GOOGLE}, "Android", ""),
        ({"fixed_in_version": "1.2.0", "reference": GOOGLE}, "", "library"),
        ({"fixed_in_version": "0.8.5", "fixed_in_os": "Android"}, "Android", ""),
        ({"fixed_in_version": "0.8.5"}, "", "XNNPACK"),
        ({"fixed_in_version": "11.2.0"}, "", "XNNPACK"),
        ({"fixed_in_version": "12", "fixed_in_library": "Acme"}, "", "Acme"),
    ],
)
def test_the_api_takes_a_version_with_or_without_its_owner(
    with_token, issue, fields, os_name, library
):
    url = f"/api/v1/issues/{issue.pk}/filings/"
    made = with_token("write").post(url, {"reference": GITHUB} | fields, JSON).json()
    assert (made["fixed_in_os"], made["fixed_in_library"]) == (os_name, library)
    assert made["fixed_in_version"] == fields["fixed_in_version"]


def test_a_fix_in_the_tracker_of_an_added_library_is_that_librarys(with_token, project, issue):
    site = "https://jira.example.com/?pid=1&issuetype=2"
    project.libraries.create(name="Acme", symbols="acme::*", tracker_kind="jira", tracker_url=site)
    fields = {"reference": JIRA, "fixed_in_version": "12"}
    with_token("write").post(f"/api/v1/issues/{issue.pk}/filings/", fields, JSON)
    assert (Filing.objects.get().fixed_in, filings.past_fix(issue)) == ("Acme 12", [])


def test_the_api_moves_a_fix_between_an_os_and_a_library_and_clears_it(with_token, issue):
    filing = issue.filings.create(reference=GITHUB, fixed_in_os="Android", fixed_in_version="12")
    api = with_token("write")
    for changes, fixed_in in [
        ({"fixed_in_library": "Acme"}, "Acme 12"),
        ({"fixed_in_os": "iOS"}, "iOS 12"),
        ({"fixed_in_library": "Acme", "fixed_in_version": "1.0"}, "Acme 1.0"),
        ({"fixed_in_os": "", "fixed_in_version": ""}, ""),
    ]:
        assert api.patch(f"/api/v1/filings/{filing.pk}/", changes, JSON).status_code == 200
        assert Filing.objects.get().fixed_in == fixed_in


def test_a_fix_that_was_saved_as_an_os_stays_until_it_is_given_to_a_library(client, issue):
    fix = {"fixed_in_os": "Android", "fixed_in_version": "0.8.5"}
    filing = issue.filings.create(reference=GITHUB, state="fixed", **fix)
    assert "Fixed in Android 0.8.5" in save(client, issue, filing.pk, workaround="Wait", **fix).text
    page = save(client, issue, filing.pk, **fix | {"fixed_in_os": "library:XNNPACK"}).text
    assert "Fixed in XNNPACK 0.8.5" in page
    assert "Still crashing" not in page
    form = client.get(f"/issues/{issue.pk}/upstream/filings/{filing.pk}/").text
    assert '<option value="library:XNNPACK" selected>' in form


@pytest.mark.parametrize(
    ("version", "flagged"),
    [("26.5 beta 4", True), ("26.5", True), ("26.5 beta 1", False), ("26.5 beta", False)],
)
def test_a_fix_in_one_beta_flags_the_later_ones(client, project, version, flagged):
    crash(project, backtrace("f"), os_version="iOS 26.5 beta 1")
    issue = crash(project, backtrace("f"), os_version=f"iOS {version}").issue
    issue.filings.create(reference="FB1234567", fixed_in_os="iOS", fixed_in_version="26.5 beta 2")
    assert (
        f"1 crash on iOS {version}." in client.get(f"/issues/{issue.pk}/upstream/").text
    ) is flagged
    page = client.get(f"/issues/{issue.pk}/").text
    assert ("Crashes after its fix" in page) is flagged
    assert (f"iOS {version} (1)" in page) is flagged
    assert bool(filings.past_fix_ids([issue])) is flagged


def test_badges_follow_every_filing(client, issue):
    issue.filings.create(reference="FB1000001", state="confirmed")
    issue.filings.create(reference="FB1000002", state="confirmed")
    issue.filings.create(reference="FB1000003", state="fixed")
    page = client.get(f"/issues/{issue.pk}/").text
    assert 'title="FB1000001, FB1000002">Confirmed upstream<' in page
    assert ">Fixed upstream<" in page

    issue.filings.create(reference="FB1000004", state="declined")
    issue.filings.create(reference="FB1000005", state="filed")
    issue.filings.create(reference="FB1000006", fixed_in_os="Android", fixed_in_version="14")
    page = client.get(f"/issues/{issue.pk}/").text
    for badge in (
        "Crashes after its fix",
        "Confirmed upstream",
        "Filed upstream",
        "2 more upstream",
    ):
        assert f">{badge}<" in page


@pytest.mark.parametrize(
    "reference",
    [
        "https://issuetracker.google.com/issues/{}",
        "https://example.atlassian.net/browse/APP-{}",
        "https://bugs.example.com/show_bug.cgi?id={}",
        "https://forum.example.com/t/{}/4",
        "https://github.com/o/r/discussions/{}",
    ],
)
def test_two_reports_in_one_tracker_have_different_labels(reference):
    assert "71" in Filing(reference=reference.format(71)).label


def test_two_filings_of_one_report_say_where_they_were_made(client, project, issue):
    other = crash(project, tombstone("other")).issue
    for each in (issue, other):
        each.filings.create(reference=GITHUB)
    merging.merge(issue, [other], None)
    assert client.get(f"/issues/{issue.pk}/").text.count(">from APP-2<") == 1
    page = client.get(f"/issues/{issue.pk}/upstream/").text
    assert 'aria-label="Edit google/XNNPACK#12"' in page
    assert 'aria-label="Edit google/XNNPACK#12 from APP-2"' in page
