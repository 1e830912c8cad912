"""A beta's number, from where it is stated to where it is counted."""

import pytest

from crashboard.stats import trends
from crashboard.stats.os_versions import crashes_by_version
from ingest.facts import Facts
from ingest.issues.corrections import correct_crash
from ingest.maintenance.delete import delete_crash
from ingest.models import Crash, Environment, IssueBeta
from tests.support import needs
from tests.support.crashes import assert_counts_agree, backtrace, crash, tombstone

REPORTS = needs.ROOT / "tests" / "fixtures" / "reports"


def counted(issue_id):
    counts = crashes_by_version([issue_id])[issue_id]
    return [(os_version.label, count) for os_version, count in counts.items()]


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("26.5 beta 4", "26.5 beta 4"),
        ("iOS 26.5 Beta4", "26.5 beta 4"),
        ("26.5b4", "26.5 beta 4"),
        ("26.5-beta.4", "26.5 beta 4"),
        ("26.5 developer beta 4 (23F5054d)", "26.5 beta 4"),
        ("26.5 beta", "26.5 beta"),
        ("26.5 public beta 2", "26.5 beta"),
        ("26.5 beta 0", "26.5 beta"),
        ("26.5 beta 99999999999999999999", "26.5 beta"),
    ],
)
def test_a_senders_number_is_kept(project, written, label):
    assert crash(project, backtrace("decode"), os_version=written).facts.version_label == label


def test_a_patch_of_an_android_beta_counts_as_that_beta(project):
    preview = tombstone("decode", os="17").replace("AP4A.250105.002", "CP21.260116.011")
    stored = crash(project, preview, os_version="Android 17 Beta 2.1")
    assert stored.facts.version_label == "17 beta 2"


@pytest.mark.parametrize("name", ["apple.crash", "apple.ips"])
@pytest.mark.parametrize(("mark", "number"), [("beta 3", 3), ("beta", None)])
def test_a_reports_own_mark_is_kept(project, name, mark, number):
    text = (REPORTS / name).read_text().replace("Beta", "User").replace("23E5207q", "23E246")
    stored = crash(project, text.replace("iPhone OS 26.4", f"iPhone OS 26.4 {mark}"))

    report = stored.report
    assert (report.os_version, report.os_build) == ("26.4", "23E246")
    assert (report.beta, report.beta_number) == (True, number)


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("26.4 beta 1", "26.4 beta 1"),
        ("26.5 beta 4", "26.4 beta"),
        ("26.4 beta 2 (23E5218e)", "26.4 beta"),
    ],
)
def test_a_sender_numbers_a_reports_beta_only_if_they_agree(project, written, label):
    stored = crash(project, (REPORTS / "apple.crash").read_text(), os_version=written)
    assert stored.facts.version_label == label


def test_a_later_copy_gives_the_number(project):
    text = (REPORTS / "apple.crash").read_text()
    first = crash(project, text)
    assert crash(project, text, os_version="26.4 beta 1") == first
    assert counted(first.issue_id) == [("iOS 26.4 beta 1", 1)]


@pytest.mark.parametrize(
    ("correction", "label"),
    [
        ({"device": "iPad"}, "26.5 beta 4"),
        ({"os_version": "26.5"}, "26.5 beta 4"),
        ({"os_build": "23F5054d"}, "26.5 beta 4"),
        ({"os_version": "26.5 beta 2"}, "26.5 beta 2"),
        ({"os_version": "26.5 beta"}, "26.5 beta"),
        ({"os_version": "26.6", "os_build": "23G5028e"}, "26.6 beta"),
        ({"os_build": "23F77"}, "26.5"),
        ({"os_version": ""}, ""),
    ],
)
def test_corrections_give_the_same_facts_when_they_are_replayed(project, correction, label):
    stored = crash(project, backtrace("decode"))
    as_read = stored.facts
    correct_crash(stored, {"os_version": "macOS 26.5 beta 4"})

    corrected = correct_crash(stored, correction)

    assert (corrected.facts.os_name, corrected.facts.version_label) == ("macOS", label)
    assert as_read.corrected(corrected.corrections) == corrected.facts
    assert_counts_agree(project)


def test_numbered_betas_are_counted_apart_and_charted_together(project):
    for version in ("26.5", "26.5 beta 10", "26.5 beta 4", "26.5 beta 4", "26.5 beta", "26.4"):
        issue = crash(project, backtrace("decode"), os_version=version).issue

    assert counted(issue.pk) == [
        ("iOS 26.4", 1),
        ("iOS 26.5 beta", 1),
        ("iOS 26.5 beta 4", 2),
        ("iOS 26.5 beta 10", 1),
        ("iOS 26.5", 1),
    ]
    series = trends.for_issue(issue, days=None).series
    assert [(each.version.label, each.total) for each in series] == [
        ("iOS 26.4", 1),
        ("iOS 26.5 beta", 4),
        ("iOS 26.5", 1),
    ]


def test_a_number_goes_with_its_last_crash(project):
    kept = crash(project, backtrace("decode"), os_version="26.5 beta 1")
    gone = crash(project, backtrace("decode"), os_version="26.5 beta 4")

    delete_crash(Crash.objects.get(pk=gone.pk))

    assert counted(kept.issue_id) == [("iOS 26.5 beta 1", 1)]
    assert IssueBeta.objects.count() == 1
    assert_counts_agree(project)


def test_each_number_has_an_environment_of_its_own(db):
    many = [Facts("iOS", "26.5", beta=True, beta_number=number) for number in (None, 1, 2)]
    ids = Environment.ids_for(many)
    assert [Environment.objects.get(pk=ids[facts]).facts for facts in many] == many
