"""What symbols do to joins when they arrive after the crashes."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from ingest.issues import merging, triage
from ingest.issues.matches import actions, queries
from ingest.maintenance.reprocess import Reprocessing
from ingest.models import Issue, Match, Project, Trace
from ingest.traces.rematching import Rematching
from symbols.base.jobs import requeue
from tests.support import crashy
from tests.support.alike import home_of, in_crashy
from tests.support.crashes import add_build, assert_counts_agree, crash, settle, tombstone

NAMES = ["crashy::read_tensor", "crashy::run_kernel", "crashy::schedule", "crashy::Model::run"]


def fresh(issue):
    return Issue.objects.get(pk=issue.pk)


def live(project):
    return {issue.number: issue.count for issue in project.issues.live()}


def after_the_fix():
    return (timezone.now() + timedelta(seconds=5)).strftime("%Y-%m-%d %H:%M:%S+0000")


def named(**report):
    """A crash in `crashy.STACK`, which the report names but for its inlined calls."""
    return tombstone(*NAMES, **report)


def nameless(**report):
    """The same with no names, but it takes a build to see that."""
    path = f"/data/app/lib/arm64/libcrashy.so (BuildId: {crashy.BUILD_ID})"
    return tombstone(*(f"{pc:016x}  {path}" for pc in crashy.PCS[:4]), **report)


@pytest.mark.parametrize("reports", [(named, nameless), (nameless, named)])
@pytest.mark.parametrize("build_comes", [0, 1, 2])
def test_any_order_of_crashes_and_build_ends_in_one_issue(project, reports, build_comes):
    steps = [lambda report=report: crash(project, report()) for report in reports]
    steps.insert(build_comes, lambda: add_build(crashy.UNSTRIPPED))
    for step in steps:
        step()
    assert live(project) == {1: 2}
    assert Match.objects.get().state == "joined"
    assert not Trace.objects.filter(has_late_symbols=True).exists()
    assert_counts_agree(project)


@pytest.fixture
def pair(project):
    return home_of(project, named()), home_of(project, nameless())


@pytest.mark.parametrize(
    ("earlier", "later", "shown"),
    [
        ("resolved", "open", "open"),
        ("open", "ignored", "open"),
        ("resolved", "ignored", "resolved"),
    ],
)
def test_the_state_that_hides_less_shows_and_both_come_back(pair, earlier, later, shown):
    triage.set_status(pair[0], earlier, None)
    triage.set_status(pair[1], later, None)
    add_build(crashy.UNSTRIPPED)
    assert (fresh(pair[0]).status, fresh(pair[0]).count) == (shown, 2)
    merging.unmerge(pair[1], None)
    assert [fresh(issue).status for issue in pair] == [earlier, later]


def test_an_ignored_issue_is_only_suggested_on_weak_evidence(project):
    ignored = triage.set_status(home_of(project, named()), "ignored", None)
    later = home_of(project, nameless())
    add_build(crashy.UNSTRIPPED)
    assert queries.suggestions_for(later).get().other == ignored


def test_late_symbols_show_a_failed_fix(project):
    fixed = triage.set_status(home_of(project, named()), "resolved", None, resolved_in="2.0")
    crash(project, nameless(at=after_the_fix()), app_version="2.0")
    add_build(crashy.UNSTRIPPED)
    assert fresh(fixed).regressed_at
    assert fixed.history().get(kind="regressed").text == "2.0"


def test_with_the_switch_off_they_only_suggest(project, pair):
    Project.objects.update(joins_similar_stacks=False)
    add_build(crashy.UNSTRIPPED)
    assert queries.suggestions_for(pair[1]).get().other == pair[0]

    Project.objects.update(joins_similar_stacks=True)
    Reprocessing(Project.objects.get(), dry_run=False).run(lambda _: None)
    assert live(project) == {1: 1, 2: 1}


def test_issues_that_a_person_unmerged_stay_apart_also_inside_another(project, pair):
    merging.merge(pair[0], [pair[1]], None)
    merging.unmerge(pair[1], None)
    merging.merge(home_of(project, tombstone("other")), [pair[0]], None)
    add_build(crashy.UNSTRIPPED)
    assert live(project) == {2: 1, 3: 2}
    assert not Match.objects.suggested().exists()


def test_so_do_issues_that_were_unmerged_before_there_were_matches(project, pair):
    for _ in range(2):
        merging.merge(pair[0], [pair[1]], None)
        merging.unmerge(pair[1], None)
    Match.objects.all().delete()
    import_module("ingest.migrations.0033_refuse_unmerged_issues").refuse_unmerged_issues(
        apps, None
    )
    add_build(crashy.UNSTRIPPED)
    assert live(project) == {1: 1, 2: 1}
    assert list(Match.objects.values_list("state", "issue")) == [("refused", pair[1].pk)]


def test_a_worker_that_fails_before_matching_leaves_it_to_the_next(project, pair, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(Rematching, "after_regrouping")
        add_build(crashy.UNSTRIPPED)
    assert live(project) == {1: 1, 2: 1}
    requeue(Trace.objects.exclude(status="processed"))
    settle()
    assert live(project) == {1: 2}


class TestAJoinOnUnnamedFrames:
    @pytest.fixture
    def first(self, project):
        return home_of(project, in_crashy())

    def test_stays_if_they_are_one_function(self, project, first):
        joined = home_of(project, in_crashy(offset=4))
        triage.set_status(first, "ignored", None)
        add_build(crashy.UNSTRIPPED)
        assert (live(project), fresh(first).status) == ({1: 2}, "ignored")
        assert merging.unmerge(joined, None).count == 1

    def test_comes_apart_if_they_are_two(self, project, first):
        triage.set_status(first, "resolved", None)
        joined = home_of(project, in_crashy(function=1, at=after_the_fix()))
        assert live(project) == {1: 2}
        add_build(crashy.UNSTRIPPED)
        assert live(project) == {1: 1, 2: 1}
        assert (fresh(first).status, fresh(joined).status) == ("resolved", "open")
        assert joined.history().get(kind="separated").text.startswith("Symbols show two bugs.")
        assert_counts_agree(project)

    def test_takes_back_a_regression_that_several_such_joins_caused(self, project, first):
        triage.set_status(first, "resolved", None)
        for function in (1, 2):
            crash(project, in_crashy(function=function, at=after_the_fix()))
        assert live(project) == {1: 3}
        add_build(crashy.UNSTRIPPED)
        assert (live(project), fresh(first).status) == ({1: 1, 2: 1, 3: 1}, "resolved")

    def test_does_not_take_its_issue_along_to_the_bug_that_it_really_is(self, project, first):
        crash(project, in_crashy(function=1))
        real = home_of(project, tombstone("crashy::run_kernel"))
        add_build(crashy.UNSTRIPPED)
        assert live(project) == {1: 1, 2: 2}
        assert fresh(real).survivor().number == 2
        assert not first.history().filter(kind="joined").exists()

    def test_stays_if_a_person_made_it(self, project, first):
        Project.objects.update(joins_similar_stacks=False)
        crash(project, in_crashy(function=1))
        actions.accept(Match.objects.get(), None)
        add_build(crashy.UNSTRIPPED)
        assert live(project) == {1: 2}

    def test_is_not_made_again_once_undone(self, project, first):
        left = merging.unmerge(home_of(project, in_crashy(offset=4)), None)
        add_build(crashy.UNSTRIPPED)
        assert live(project) == {1: 1, 2: 1}
        assert crash(project, in_crashy(offset=4)).issue == left
