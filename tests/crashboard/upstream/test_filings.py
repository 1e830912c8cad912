import pytest

from crashboard.upstream import filings, issue_owners
from crashboard.upstream.forms import FilingForm
from crashboard.upstream.issue_report import build_issue_report
from crashboard.upstream.models import Filing, Library, OwnTracker
from ingest.models import Activity, Crash, Issue
from tests.support import crashes

SIGILL = "4 (SIGILL), code 1 (ILL_ILLOPC), fault addr 0x7a12345678"


def issue_of(project, *frames, **fields):
    return Issue.objects.get(
        pk=crashes.crash(project, crashes.tombstone(*frames, **fields)).issue_id
    )


def references(issue):
    return [found.reference for found in issue.filings.all()]


def test_the_answer_counts_by_os_version_and_device(project):
    issue_of(project, "xnn_run", "main", os="15")
    issue_of(project, "xnn_run", "main", os="16")
    issue = issue_of(project, "xnn_run", "main", os="16")
    answer = build_issue_report(issue)
    assert [target.name for target in answer.targets] == ["XNNPACK", "Your app"]
    assert answer.title == "SIGSEGV: xnn_run (Android 16)"
    assert "Android 16: 2\nAndroid 15: 1" in answer.report
    assert "tokay: 3" in answer.report
    assert answer.filename == "app-1-report.md"
    assert answer.findings[0].kind == "null_dereference"


def test_the_answer_outlives_the_crashes(project):
    issue = issue_of(project, "xnn_run")
    Crash.objects.all().delete()
    assert "xnn_run" in build_issue_report(issue).targets[0].url


def test_a_project_uses_its_own_libraries_and_tracker(project, other_project):
    Library.objects.create(
        project=project, name="Acme", symbols="acme_*", tracker_url="https://github.com/acme/sdk"
    )
    OwnTracker.objects.create(
        project=project, tracker_kind="gitlab", tracker_url="https://example.com/us/app"
    )
    urls = [
        t.url.partition("?")[0]
        for t in build_issue_report(issue_of(project, "acme_open", "main")).targets
    ]
    assert urls == [
        "https://github.com/acme/sdk/issues/new",
        "https://example.com/us/app/-/issues/new",
    ]
    (target,) = build_issue_report(issue_of(other_project, "acme_open", "main")).targets
    assert (target.name, target.url) == ("Your app", None)
    assert "settings" in target.advice


def test_a_crash_on_a_real_device_clears_the_emulator(project):
    issue = issue_of(project, "kai_run", signal=SIGILL, device="sdk_gphone64_arm64")
    assert issue_owners.owners_of(issue)[0].name == "Android Emulator"
    issue = issue_of(project, "kai_run", signal=SIGILL)
    assert issue_owners.owners_of(issue)[0].name == "KleidiAI"


def test_a_page_of_owners_takes_five_queries(project, django_assert_num_queries):
    issues = [issue_of(project, name) for name in ("xnn_a", "kai_b", "load", "save")]
    with django_assert_num_queries(5):
        found = issue_owners.first_owners(issues)
    assert [found[issue.pk].name for issue in issues] == [
        "XNNPACK",
        "KleidiAI",
        "Your app",
        "Your app",
    ]


def test_crashes_at_or_after_the_fix_are_flagged(project):
    issues = [issue_of(project, "load", os=version) for version in ("9", "16", "15")]
    early = issue_of(project, "save", os="14")
    for issue in (issues[0], early):
        issue.filings.create(reference="FB1234567", fixed_in_os="Android", fixed_in_version="15")
    (found,) = filings.past_fix(issues[0])
    assert [each.os_version for each in found.os_versions] == ["15", "16"]
    assert filings.past_fix_ids([issues[0], early]) == {issues[0].pk}


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        (("iOS", "26.6"), True),
        (("iOS", "26.10"), True),
        (("iOS", "27.0", True), True),
        (("iOS", "26.6", True), False),
        (("iOS", "26.5.9"), False),
        (("iOS", ""), False),
        (("macOS", "27"), False),
    ],
)
def test_covers(system, expected):
    assert Filing(fixed_in_os="iOS", fixed_in_version="26.6").covers(*system) is expected


def test_each_change_to_a_filing_goes_into_the_history(project, member):
    record = Filing(issue=issue_of(project, "load"))
    for change in ({}, {"workaround": "Use the CPU."}, {"state": "fixed"}):
        form = FilingForm({"reference": "FB1234567", "state": "filed", **change}, instance=record)
        assert form.is_valid()
        record = filings.save_filing(form, member)
    texts = Activity.objects.filter(kind="filed", actor=member).values_list("text", flat=True)
    assert list(texts) == [
        "FB1234567 (filed)",
        "FB1234567 (workaround changed)",
        "FB1234567 (fixed)",
    ]
