"""Installations are counted once each, whatever happens to their crashes afterwards."""

import random
from collections import defaultdict
from contextlib import suppress
from datetime import date, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.utils import timezone

from crashboard.changes import see_through
from ingest import changes
from ingest.counts import installs, sketch
from ingest.counts.edits import Edit, save_edits
from ingest.counts.install_sketches import Installs
from ingest.facts import Facts
from ingest.issues import merging, triage
from ingest.issues.corrections import correct_crash
from ingest.maintenance import recount_installs
from ingest.maintenance.delete import delete_crash, delete_issue
from ingest.maintenance.delete_project import delete_project
from ingest.maintenance.retention import apply_retention
from ingest.models import Change, Crash, InstallCount, Issue, Project, Trace
from tests.support.bulk_crashes import add_crashes
from tests.support.crashes import assert_counts_agree, crash, settle, tombstone, upload
from tests.support.installs import crashes_on, phones, with_fixed_salt


@pytest.fixture
def project(project):
    return with_fixed_salt(project)


@pytest.fixture
def small_sketches(monkeypatch):
    monkeypatch.setattr(sketch, "SIZE", 16)


@pytest.fixture
def prune(settings):
    def prune(crashes):
        settings.CRASHBOARD_KEEP_CRASHES_DAYS = 30
        crashes.update(received_at=timezone.now() - timedelta(40))
        apply_retention()

    return prune


def installs_of(issue):
    issue.refresh_from_db()
    return issue.installs


def test_a_loop_is_one_installation(project):
    loop = crashes_on(project, ["stuck"] * 30, "loop", app_version="2.0")
    wide = crashes_on(project, phones(12), "wide", app_version="v2.0")

    assert (loop.installs, loop.is_crash_loop) == (1, True)
    assert (wide.installs, wide.is_crash_loop) == (12, False)
    assert installs.of_releases(project) == {"2.0": Installs(13, True, 42, 13)}
    assert installs.of_release_days(project, "2.0") == {
        date(2026, 6, 15): Installs(13, True, 42, 13)
    }
    assert installs.of_issues_in_release(project, "2.0") == {
        loop.pk: Installs(1, True, 30, 1),
        wide.pk: Installs(12, True, 12, 12),
    }
    assert list(installs.of_issues_in_release(project, "2.0", [wide.pk])) == [wide.pk]


def test_a_releases_day_adds_up_its_os_versions(project):
    day, older, newer = date(2026, 6, 15), ("Android", "14"), ("Android", "15")
    add_crashes(project, "decode", "2.0", day, ["stuck"] * 5, older)
    add_crashes(project, "decode", "2.0", day, phones(3), newer)
    assert installs.of_release_days(project, "2.0") == {day: Installs(4, True, 8, 4)}
    assert installs.of_release_days_by_os(project, "2.0") == {
        day: {older: Installs(1, True, 5, 1), newer: Installs(3, True, 3, 3)}
    }


def test_crashing_once_a_day_is_no_loop(project):
    for day in range(10, 25):
        issue = crashes_on(project, ["daily"], "decode", at=f"2026-06-{day} 10:00:00+0000")
    assert (issue.count, issue.installs, issue.is_crash_loop) == (15, 1, False)


def test_a_loop_among_many_crashes_without_an_id_does_not_mark_the_issue(project):
    assert crashes_on(project, ["stuck"] * 10, "decode").is_crash_loop
    assert not crashes_on(project, [None] * 10, "decode").is_crash_loop


def test_crashes_without_an_id_count_no_installations(project):
    issue = crashes_on(project, [None] * 12, "decode", app_version="2.0")
    assert (issue.installs, issue.is_crash_loop) == (None, False)
    assert installs.of_releases(project) == {}
    assert not InstallCount.objects.exists()


def test_an_installation_counts_once_in_a_release_that_it_is_and_may_be_in(project):
    issue = crashes_on(project, ["a", "b", "b", "c"], "decode", app_version="2.0")
    ambiguous = Facts(candidates=("2.0", "2.1"))
    with Project.locked(project.pk):
        last_two = issue.crashes.with_facts().order_by("-pk")[:2]
        save_edits(project, [Edit(each, ambiguous, issue.pk) for each in last_two])

    either = Installs(3, True, 4, 3)
    assert installs.of_releases(project) == {"2.0": either, "2.1": Installs(2, True, 2, 2)}
    assert installs.of_releases(project, certain_only=True) == {"2.0": Installs(2, True, 2, 2)}
    assert installs.of_issues_in_release(project, "2.0") == {issue.pk: either}
    assert list(installs.of_release_days(project, "2.0").values()) == [Installs(2, True, 2, 2)]


def test_a_copy_can_give_a_crash_its_installation(project):
    report = tombstone("decode")
    issue = crash(project, report).issue
    upload(project, report, install="phone", app_version="2.0")
    assert installs_of(issue) == 1
    assert installs.of_releases(project)["2.0"].count == 1
    assert_counts_agree(project)


def test_an_installation_goes_with_its_last_crash(project):
    issue = crashes_on(project, ["one", "one", None], "decode")
    for due in (1, None):
        delete_crash(issue.crashes.exclude(install=None).first())
        assert installs_of(issue) == due
    assert not InstallCount.objects.exists()


def test_pruned_crashes_take_their_installations_along(project, prune):
    first = crashes_on(project, ["a", "b", "c"], "decode", app_version="2.0")
    second = crashes_on(project, ["c", "d"], "encode", app_version="2.0")
    prune(Crash.objects.all())
    assert (Crash.objects.count(), installs_of(first)) == (0, 3)

    merging.merge(first, [second], None)
    assert (installs_of(first), installs_of(second)) == (4, None)
    merging.unmerge(second, None)
    assert (installs_of(first), installs_of(second)) == (3, 2)
    delete_issue(first)
    assert installs.of_releases(project)["2.0"] == Installs(2, True, 2, 2)
    assert_counts_agree(project)


@pytest.mark.parametrize("is_pruned", [False, True])
def test_a_small_issue_is_exact_again_once_a_large_one_leaves_it(
    project, small_sketches, prune, is_pruned
):
    small = crashes_on(project, ["a", "b", "c"], "decode")
    large = crashes_on(project, phones(80), "encode")
    merging.merge(small, [large], None)
    if is_pruned:
        prune(Crash.objects.all())
    small.refresh_from_db()
    assert not small.installs_are_exact

    merging.unmerge(large, None)
    assert_counts_agree(project)
    settle()
    assert (installs_of(small), small.installs_are_exact) == (3, True)
    assert_counts_agree(project)


def test_recount_finds_and_mends_wrong_installations(project):
    issue = crashes_on(project, phones(3), "decode", app_version="2.0")
    other = crashes_on(project, [None], "encode")
    InstallCount.objects.exclude(day=None).delete()
    InstallCount.objects.filter(issue=issue, release="2.0").update(count=9)
    Issue.objects.update(installs=7)
    with pytest.raises(CommandError, match="4 counts of installations disagree"):
        call_command("recount", "--check")
    call_command("recount")
    assert (installs_of(issue), installs_of(other)) == (3, None)
    assert installs.of_issues_in_release(project, "2.0")[issue.pk].count == 3


@pytest.mark.parametrize(("deletes", "due"), [(False, 4), (True, 3)])
def test_a_recount_loses_nothing_that_happens_meanwhile(project, monkeypatch, deletes, due):
    issue = crashes_on(project, phones(3), "decode")
    Issue.objects.update(installs=7)
    for_each = changes.for_each

    def after_the_snapshot(*arguments):
        monkeypatch.setattr(changes, "for_each", for_each)
        crashes_on(project, ["late"], "decode")
        if deletes:
            delete_crash(Crash.objects.earliest("pk"))
        for_each(*arguments)

    monkeypatch.setattr(changes, "for_each", after_the_snapshot)
    assert recount_installs.mend(project) is not deletes
    assert installs_of(issue) == due
    assert_counts_agree(project)


def test_crashes_that_were_stored_earlier_are_counted(project):
    issue = crashes_on(project, phones(3), "decode")
    InstallCount.objects.all().delete()
    Issue.objects.update(installs=None)
    import_module("ingest.migrations.0021_count_installs").count_installs(apps, None)
    assert see_through(Change.objects.all()) == []
    assert installs_of(issue) == 3


def test_a_deleted_project_leaves_no_sketch(project):
    crashes_on(project, phones(3), "decode", app_version="2.0")
    delete_project(project)
    assert not InstallCount.objects.exists()


@pytest.mark.parametrize(("seed", "size"), [(0, 1024), (1, 4)])
def test_random_histories(project, prune, monkeypatch, seed, size):
    monkeypatch.setattr(sketch, "SIZE", size)
    chance = random.Random(seed)
    history = {}

    def arrive():
        for install in chance.sample(phones(12), 2):
            report = tombstone(
                *chance.sample(["alpha", "beta", "gamma"], 2),
                at=f"2026-06-0{chance.randint(1, 2)} 10:00:00+0000",
            )
            new = crash(project, report, install=install, app_version=chance.choice("12"))
            history[new.pk] = (new.trace_id, install)

    def some(model):
        return chance.choice(model.objects.order_by("pk"))

    def delete():
        gone = some(Crash)
        delete_crash(gone)
        del history[gone.pk]

    def change_rules():
        project.skip_patterns = chance.choice(["", "alpha", "beta"])
        project.save()

    actions = [
        *[arrive] * 3,
        delete,
        change_rules,
        lambda: prune(Crash.objects.filter(pk__lt=some(Crash).pk)),
        lambda: merging.merge(some(Issue), [some(Issue)], None),
        lambda: merging.unmerge(some(Issue), None),
        lambda: correct_crash(some(Crash), {"app_version": chance.choice("123")}),
    ]
    monkeypatch.setattr(recount_installs, "PAUSE", timedelta())
    for _ in range(35):
        with suppress(triage.TriageError):
            (chance.choice(actions) if Crash.objects.count() > 2 else arrive)()
        assert_counts_agree(project)
        settle()
        issue_of = dict(Trace.objects.values_list("pk", "signature__issue"))
        due = defaultdict(set)
        for trace_id, install in history.values():
            due[issue_of[trace_id]].add(install)
        for issue in Issue.objects.filter(installs_are_exact=True):
            assert issue.installs == (len(due[issue.pk]) or None)
