"""The app version that a crash gets from its builds, and what that means for a regression."""

import pytest

from ingest.issues import triage
from ingest.issues.corrections import correct_crash
from ingest.maintenance.delete_project import delete_project
from ingest.maintenance.reprocess import Reprocessing
from ingest.models import Activity, Change, Crash, Issue, ProjectRelease, ReleaseDay
from ingest.traces.outdated import find_outdated, is_up_to_date
from symbols.builds.delete import delete_build
from symbols.builds.versions import add_version
from symbols.models import Build
from tests.support.crashes import assert_counts_agree, crash, settle
from tests.support.shipped import in_builds, june, ship, take_off


@pytest.fixture(autouse=True)
def counts_agree(project):
    yield
    assert_counts_agree(project)


def label(stored):
    return Crash.objects.with_facts().get(pk=stored.pk).facts.app_version_label


def resolve_in(stored, version):
    triage.set_status(stored.issue, "resolved", None, resolved_in=version)
    Issue.objects.update(resolved_at=june(12))


def regressions():
    return list(Activity.objects.filter(kind="regressed").values_list("text", flat=True))


def test_a_crash_belongs_to_the_releases_that_existed_at_its_time(project):
    ship("2.0", "libapp-1", day=1)
    old = crash(project, in_builds("libapp-1", day=5))
    ship("2.0.1", "libapp-1", day=10)
    old_but_sent_late = crash(project, in_builds("libapp-1", day=6))
    new = crash(project, in_builds("libapp-1", day=15))
    assert (label(old), label(old_but_sent_late), label(new)) == ("2.0", "2.0", "2.0 or 2.0.1")
    assert (new.facts.app_version, new.releases) == ("", ("2.0", "2.0.1"))


def test_an_ambiguous_crash_counts_as_uncertain_in_each_candidate(project):
    ship("2.0", "libapp-1", day=1)
    ship("2.0.1", "libapp-1", day=10)
    stored = [crash(project, in_builds("libapp-1", day=day)) for day in (5, 15, 15)]
    crash(project, in_builds("libapp-1", day=15), app_version="v2.0.1 (7)")
    expected = {("2.0", True, 1), ("2.0", False, 2), ("2.0.1", False, 2), ("2.0.1", True, 1)}
    issue, columns = stored[0].issue, ("release", "is_certain", "count")
    for rows in (ProjectRelease.objects, ReleaseDay.objects, issue.releases, issue.release_days):
        assert set(rows.values_list(*columns)) == expected

    correct_crash(stored[1], {"app_version": "2.0"})
    correct_crash(stored[2], {"app_version": ""})
    assert set(issue.releases.values_list(*columns)) == {("2.0", True, 2), ("2.0.1", True, 1)}


def test_a_release_must_ship_all_builds_that_have_a_version(project):
    ship("2.0", "libcodec-1", "libapp-1", "libc-1", day=1)
    ship("2.1", "libcodec-1", "libapp-2", day=10)
    stack = ("libc-1", "libcodec-1", "libunknown-1", "libapp-2")
    assert label(crash(project, in_builds(*stack))) == "2.1"
    assert label(crash(project, in_builds("libapp-1", "libapp-2"))) == ""


def test_many_candidates_are_named_as_a_range(project):
    for version in ("2.10", "2.8", "2.9", "2.7"):
        ship(version, "libapp-1")
    assert label(crash(project, in_builds("libapp-1"))) == "2.7 to 2.10 (4 releases)"


def test_a_build_number_is_kept_while_it_is_the_only_one(project):
    ship("2.4 (212)", "libapp-1", day=1)
    ship("2.4 (213)", "libapp-1", day=10)
    stored = [crash(project, in_builds("libapp-1", day=day)) for day in (5, 15)]
    assert [label(each) for each in stored] == ["2.4 (212)", "2.4"]


def test_a_build_that_comes_after_its_crashes_gives_them_a_version_for_good(project):
    stored = crash(project, in_builds("libapp-1", day=5))
    ship("2.0", "libapp-1", day=8)
    assert label(stored) == "2.0"
    ship("2.0.1", "libapp-1", day=10)
    assert label(stored) == "2.0"


def test_an_unchanged_library_does_not_date_a_crash_whose_own_build_is_late(project):
    ship("2.0", "libcodec-1", "libapp-1", day=1)
    stored = crash(project, in_builds("libcodec-1", "libapp-2", day=15))
    assert label(stored) == ""
    ship("2.1", "libcodec-1", "libapp-2", day=20)
    assert label(stored) == "2.1"


def test_a_library_that_is_first_uploaded_with_a_later_release_takes_no_version_away(project):
    ship("2.0", "libapp-1", day=1)
    stored = crash(project, in_builds("libcodec-1", "libapp-1", day=5))
    ship("2.0.1", "libcodec-1", "libapp-1", day=10)
    assert label(stored) == "2.0"


def test_a_late_build_narrows_the_candidates(project):
    ship("2.0", "libcodec-1", day=1)
    ship("2.1", "libcodec-1", day=10)
    stored = crash(project, in_builds("libcodec-1", "libapp-2", day=15))
    assert label(stored) == "2.0 or 2.1"
    ship("2.1", "libapp-2", day=20)
    assert label(stored) == "2.1"


def test_two_apps_that_share_a_library_keep_their_own_versions(project, other_project):
    ship("2.0", "libcodec-1", project=project)
    ship("7.3", "libcodec-1", project=other_project)
    ship("2.1", "libcodec-2", project=other_project)
    assert label(crash(project, in_builds("libcodec-1"))) == "2.0"
    assert label(crash(other_project, in_builds("libcodec-1"))) == "7.3"
    assert label(crash(project, in_builds("libcodec-1"), app_version="2.1")) == "2.1"


def test_a_deleted_project_takes_its_versions_along(other_project):
    ship("2.0", "libcodec-1")
    ship("7.3", "libcodec-1", project=other_project)
    delete_project(other_project)
    settle()
    assert Build.objects.get().app_versions == ["2.0"]


def test_correcting_the_time_of_a_crash_changes_its_candidates(project):
    ship("2.0", "libapp-1", day=1)
    ship("2.0.1", "libapp-1", day=10)
    stored = crash(project, in_builds("libapp-1", day=15))
    assert label(correct_crash(stored, {"occurred_at": june(5).isoformat()})) == "2.0"


def test_a_copy_that_states_a_version_settles_an_ambiguous_crash(project):
    ship("2.0", "libapp-1")
    ship("2.0.1", "libapp-1")
    text = in_builds("libapp-1")
    crash(project, text)
    facts = crash(project, text, app_version="2.0.1").facts
    assert (facts.app_version, facts.candidates) == ("2.0.1", ())


def test_crashes_follow_when_a_mistyped_version_is_taken_off(project):
    ship("20", "libapp-1", day=1)
    stored = [crash(project, in_builds("libapp-1", day=day)) for day in (5, 15)]
    ship("2.0", "libapp-1", day=10)
    assert [label(each) for each in stored] == ["20", "2.0 or 20"]
    take_off("20", "libapp-1")
    assert [label(each) for each in stored] == ["2.0", "2.0"]
    assert list(ProjectRelease.objects.values_list("release", "count")) == [("2.0", 2)]
    delete_build(Build.objects.get())
    settle()
    assert [label(each) for each in stored] == ["", ""]


def test_an_edit_starts_one_change_and_only_where_a_version_may_change(project):
    ship("2.0", "libcodec-1", "libapp-1", "libgame-1")
    inheriting = crash(project, in_builds("libapp-1"))
    crash(project, in_builds("libcodec-1"), app_version="2.0")
    crash(project, in_builds("libgame-1"))
    for name in ("libapp.so", "libcodec.so"):
        add_version(Build.objects.get(name=name), "2.1", june(20))
        assert not is_up_to_date(project)
        find_outdated()
    assert list(Change.objects.values_list("trace", flat=True)) == [inheriting.trace_id]


@pytest.mark.parametrize(
    ("fixed_in", "expected"), [("2.0", ["2.0 or 2.0.1"]), ("v2.0", ["2.0 or 2.0.1"]), ("2.0.1", [])]
)
def test_it_is_a_regression_when_all_candidates_have_the_fix(project, fixed_in, expected):
    ship("2.0", "libapp-1", day=1)
    resolve_in(crash(project, in_builds("libapp-1", day=5)), fixed_in)
    ship("2.0.1", "libapp-1", day=10)
    crash(project, in_builds("libapp-1", day=15))
    assert regressions() == expected


def test_spellings_of_a_version_are_one(project):
    ship("V2.1", "libapp-1")
    stored = [
        crash(project, in_builds("libapp-1"), app_version=text) for text in ("", "v2.1", "2.1")
    ]
    correct_crash(crash(project, in_builds("libapp-1")), {"app_version": "version 2.1"})
    resolve_in(stored[0], "v2.1")
    issue = Issue.objects.get()
    assert list(issue.facets.filter(key="app_version").values_list("value", "count")) == [
        ("2.1", 4)
    ]
    assert issue.resolved_in == "2.1"


class TestOverruling:
    def test_a_crash_that_is_sent_after_the_update_is_no_regression(self, project):
        ship("2.0", "libapp-1", day=1)
        resolve_in(crash(project, in_builds("libapp-1", day=5)), "2.1")
        ship("2.1", "libapp-2", day=10)
        stored = crash(project, in_builds("libapp-1"), app_version="v2.1")
        assert (label(stored), stored.overruled_app_version, regressions()) == ("2.0", "2.1", [])
        crash(project, in_builds("libapp-2"), app_version="2.1")
        assert regressions() == ["2.1"]

    @pytest.mark.parametrize(("shipped", "sent"), [("2.1", "2.1.0"), ("2.1.0", "2.1 (7)")])
    def test_so_it_is_if_the_app_writes_other_zeros_than_its_builds(self, project, shipped, sent):
        ship("2.0", "libapp-1", day=1)
        resolve_in(crash(project, in_builds("libapp-1", day=5)), shipped)
        ship(shipped, "libapp-2", day=10)
        stored = crash(project, in_builds("libapp-1"), app_version=sent)
        assert (label(stored), stored.overruled_app_version, regressions()) == ("2.0", sent, [])
        assert label(crash(project, in_builds("libapp-2"), app_version=sent)) == sent

    def test_a_late_build_with_other_zeros_overrules_until_one_has_the_same(self, project):
        stored = crash(project, in_builds("libapp-1"), app_version="2.1")
        ship("2.0", "libapp-1", day=1)
        ship("2.1.0", "libapp-2", day=10)
        assert label(stored) == "2.0"
        ship("2.1", "libapp-1", day=11)
        assert label(stored) == "2.1"

    def test_the_sender_is_believed_without_evidence(self, project):
        ship("2.0", "libapp-1")
        ship("2.1", "libcodec-1")
        ship("2.2", "libapp-2", arch="x86_64")
        ship("2.3", "libapp-1", "libapp-3")
        ship("2.4", "libc-2")
        for version in ("2.1", "2.2", "2.3", "2.3 (7)", "2.4", "2.5"):
            stored = crash(project, in_builds("libc-1", "libapp-1"), app_version=version)
            assert (label(stored), stored.overruled_app_version) == (version, "")

    def test_build_numbers_tell_two_builds_of_a_release_apart(self, project):
        ship("2.4 (212)", "libapp-1")
        ship("2.4 (213)", "libapp-2")
        sent = ("2.4 (213)", "2.4 (214)", "2.4")
        stored = [crash(project, in_builds("libapp-1"), app_version=text) for text in sent]
        assert [label(each) for each in stored] == ["2.4 (212)", "2.4 (214)", "2.4"]

    def test_a_calling_library_is_evidence_only_if_its_build_has_a_version(self, project):
        ship("2.0", "libcodec-1", "libapp-1", day=1)
        ship("2.1", "libcodec-1", "libapp-2", day=10)
        for caller, expected in (("libapp-1", "2.0"), ("libapp-9", "2.1")):
            stored = crash(project, in_builds("libcodec-1", caller), app_version="2.1")
            assert label(stored) == expected

    def test_a_build_that_is_not_stored_has_no_version_until_it_is(self, project):
        resolve_in(crash(project, in_builds("libapp-1", day=5)), "2.1")
        ship("2.1", "libapp-2", day=10)
        stored = crash(project, in_builds("libapp-1"), app_version="2.1")
        assert (label(stored), stored.overruled_app_version, regressions()) == ("", "2.1", [])
        ship("2.1", "libapp-1", day=20)
        assert (label(stored), regressions()) == ("2.1", ["2.1"])

    @pytest.mark.parametrize("order", [("2.0", "2.1"), ("2.1", "2.0")])
    def test_later_uploads_overrule_only_once_they_give_another_version(self, project, order):
        stored = crash(project, in_builds("libapp-1"), app_version="2.1")
        Crash.objects.update(received_at=june(16))
        builds = {"2.0": "libapp-1", "2.1": "libapp-2"}
        for version, day, expected in zip(order, (20, 21), ("2.1", "2.0"), strict=True):
            ship(version, builds[version], day=day)
            assert label(stored) == expected
        take_off("2.1", "libapp-2")
        assert label(stored) == "2.1"

    def test_a_report_that_states_its_version_is_believed(self, project):
        ship("2.0", "libapp-1")
        ship("2.1", "libapp-2")
        text = in_builds("libapp-1").replace("ABI:", "App version: '2.1'\nABI:")
        assert label(crash(project, text, app_version="2.1")) == "2.1"

    def test_a_correction_wins_and_stays(self, project):
        ship("2.0", "libapp-1")
        ship("2.1", "libapp-2")
        stored = crash(project, in_builds("libapp-1"), app_version="2.1")
        assert correct_crash(stored, {"app_version": "2.1"}).overruled_app_version == ""
        ship("2.0.1", "libapp-1")
        assert label(stored) == "2.1"

    @pytest.mark.parametrize("expected", ["2.0", ""])
    def test_copies_and_reprocessing_do_not_bring_the_sent_version_back(self, project, expected):
        if expected:
            ship(expected, "libapp-1")
        ship("2.1", "libapp-2")
        first, second = in_builds("libapp-1"), in_builds("libapp-1")
        crash(project, first)
        for text in (first, second, second):
            stored = crash(project, text, app_version="2.1")
            assert (label(stored), stored.overruled_app_version) == (expected, "2.1")
        assert Reprocessing(project, dry_run=False).run(lambda _: None).reread == 0
