import pytest

from crashboard.upstream.forms import FilingForm, LibraryForm, OwnTrackerForm
from crashboard.upstream.models import Filing, Library, OwnTracker
from tests.support import crashes

GITHUB = {"tracker_kind": "github", "tracker_url": "https://github.com/example/app"}


@pytest.fixture
def issue(project):
    return crashes.crash(project, crashes.tombstone("load")).issue


def filing_form(issue, **data):
    return FilingForm(
        {"reference": "FB1234567", "state": "filed", **data}, instance=Filing(issue=issue)
    )


@pytest.mark.parametrize(
    ("reference", "label", "url"),
    [
        ("fb 1234567", "FB1234567", "https://feedbackassistant.apple.com/feedback/1234567"),
        ("https://github.com/o/r/issues/12", "o/r#12", "https://github.com/o/r/issues/12"),
        ("https://example.com/a/b/-/issues/7", "a/b#7", "https://example.com/a/b/-/issues/7"),
        ("http://jira/browse/A-1", "jira/browse/A-1", "http://jira/browse/A-1"),
    ],
)
def test_a_filing_is_a_link_or_an_fb_number(issue, reference, label, url):
    filing = filing_form(issue, reference=reference).save()
    assert (filing.label, filing.url) == (label, url)


@pytest.mark.parametrize(
    "data",
    [
        {"reference": "javascript:alert(1)"},
        {"reference": "ftp://example.com/1"},
        {"reference": "https://me:secret@example.com/1"},
        {"reference": "https://[/1"},
        {"reference": "FB"},
        {"reference": ""},
        {"state": "lost"},
        {"fixed_in_os": "iOS"},
        {"fixed_in_os": "iOS", "fixed_in_version": "soon"},
    ],
    ids=str,
)
def test_a_bad_filing_is_refused(issue, data):
    assert len(filing_form(issue, **data).errors) == 1


def test_a_fixed_version_needs_its_os_unless_the_issue_has_only_one(issue):
    assert filing_form(issue, fixed_in_version="26.6").is_valid()
    issue.systems.create(
        project=issue.project,
        os_name="tvOS",
        beta=False,
        count=1,
        first_seen=issue.created_at,
        last_seen=issue.created_at,
    )
    assert "both the OS and its version" in str(filing_form(issue, fixed_in_version="26.6").errors)


def test_a_report_is_recorded_once(issue):
    filing = filing_form(issue).save()
    assert "already recorded" in filing_form(issue, reference="fb1234567").errors["reference"][0]
    assert FilingForm({"reference": "FB1234567", "state": "fixed"}, instance=filing).is_valid()


@pytest.mark.parametrize(
    ("data", "field"),
    [
        ({"tracker_url": "javascript:alert(1)"}, "tracker_url"),
        ({"tracker_url": "https://[/a/b"}, "tracker_url"),
        ({"tracker_url": "https://github.com/example"}, "tracker_url"),
        ({"tracker_url": ""}, "tracker_url"),
        ({"tracker_kind": "jira"}, "tracker_url"),
        ({"tracker_kind": "google"}, "tracker_url"),
        ({"tracker_kind": "other"}, "tracker_kind"),
        ({"template": "../bug"}, "template"),
        ({"tracker_kind": "gitlab", "template": "bug.md"}, "template"),
        ({"field": "logs"}, "field"),
    ],
    ids=str,
)
def test_a_bad_tracker_is_refused(project, data, field):
    assert list(OwnTrackerForm(GITHUB | data, instance=OwnTracker(project=project)).errors) == [
        field
    ]


def test_a_library_needs_good_patterns_and_a_name_of_its_own(project, other_project):
    def form(project, **data):
        return LibraryForm(
            GITHUB | {"name": "Acme", "symbols": "acme::*"} | data,
            instance=Library(project=project),
        )

    assert "at least one" in form(project, symbols="").non_field_errors()[0]
    assert "line 2" in form(project, symbols="a\n^b").errors["symbols"][0]
    form(project).save()
    assert "already has" in form(project).errors["name"][0]
    assert form(other_project).is_valid()


@pytest.mark.parametrize(
    ("field", "pattern"), [("symbols", "libacme.so"), ("modules", "/data/app/libacme.so")]
)
def test_a_pattern_that_cannot_match_is_refused_but_a_stored_one_loads(project, field, pattern):
    fields = {"name": "Acme", "tracker_kind": "link", "tracker_url": "https://example.com"}
    library = Library(project=project, **fields, **{field: pattern})
    assert library.compiled().name == "Acme"
    form = LibraryForm(fields | {field: pattern}, instance=Library(project=project))
    assert list(form.errors) == [field]
    assert "can match no frame" in form.errors[field][0]
