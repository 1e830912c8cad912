"""What a join does to issues as a signature arrives, and what people can do about it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from ingest import pipeline
from ingest.issues import match_regressions, merging, triage
from ingest.issues.matches import actions, queries, second_stage
from ingest.maintenance.delete import delete_crash, delete_issue
from ingest.maintenance.delete_project import delete_project
from ingest.maintenance.reprocess import Reprocessing
from ingest.maintenance.retention import apply_retention
from ingest.models import Activity, Issue, Match, Project, Signature
from ingest.uploads.receive import receive_upload
from tests.support.alike import alike, home_of, loosely_alike
from tests.support.crashes import assert_counts_agree, crash, settle, tombstone, upload


def fresh(issue):
    return Issue.objects.get(pk=issue.pk)


def live(project):
    return {issue.number: issue.count for issue in project.issues.live()}


def after_the_fix():
    return (timezone.now() + timedelta(seconds=5)).strftime("%Y-%m-%d %H:%M:%S+0000")


def remarks(issue):
    return list(issue.history().filter(kind="adjusted").values_list("text", flat=True))


def skip(project, patterns):
    project.skip_patterns = patterns
    project.save()
    settle()


@pytest.fixture
def first(project):
    return home_of(project, alike(0), app_version="1.0")


@pytest.fixture
def suggestion(project, first):
    Project.objects.update(joins_similar_stacks=False)
    crash(project, alike(1), app_version="1.0")
    Project.objects.update(joins_similar_stacks=True)
    return Match.objects.suggested().get()


def test_a_similar_stack_goes_into_the_issue_and_changes_nothing_else(project, first, member):
    triage.assign(first, member, None)
    before = fresh(first)
    joined = [crash(project, alike(1)) for _ in range(3)]

    assert {each.issue for each in joined} == {first}
    after = fresh(first)
    for name in ("title", "trace", "serial", "created_at", "status", "assignee"):
        assert getattr(after, name) == getattr(before, name)
    match = queries.joins_of(first).get()
    assert (match.trace, match.other_trace) == (joined[0].trace, first.trace)
    line = first.history().get(kind=Activity.Kind.MATCHED)
    assert (line.other, line.text) == (match.issue, match.reason)
    assert_counts_agree(project)


def test_projects_do_not_match_each_other(first, other_project):
    assert crash(other_project, alike(1)).issue.project == other_project
    assert not Match.objects.exists()


def test_with_the_switch_off_it_is_suggested_and_earlier_joins_stay(project, first):
    crash(project, alike(1))
    Project.objects.update(joins_similar_stacks=False)
    second = crash(project, alike(2)).issue
    assert live(project) == {1: 2, 3: 1}
    assert queries.suggestions_for(second).get().other == first


@pytest.mark.parametrize("batch_size", [1, 2, 3, 200])
def test_the_result_does_not_depend_on_where_batches_are_cut(project, monkeypatch, batch_size):
    triage.set_status(home_of(project, loosely_alike(0)), "ignored", None)
    texts = [alike(0), loosely_alike(1), alike(1), tombstone("other"), loosely_alike(2), alike(1)]
    for text in [*texts, alike(2)]:
        receive_upload(project, [text.encode()])
    monkeypatch.setattr(pipeline, "BATCH_SIZE", batch_size)
    pipeline.process_pending()

    assert live(project) == {1: 1, 2: 4, 3: 2, 5: 1}
    found = Match.objects.order_by("issue").values_list("state", "issue__number", "other__number")
    assert list(found) == [
        ("suggested", 3, 1),
        ("joined", 4, 2),
        ("joined", 6, 3),
        ("joined", 7, 2),
    ]
    assert_counts_agree(project)


def overtake(monkeypatch, action):
    """Do something after a worker has matched its stacks, and before it takes the lock."""
    analyse = pipeline.analyse_new_stacks

    def overtaken(*args):
        result = analyse(*args)
        monkeypatch.setattr(pipeline, "analyse_new_stacks", analyse)
        action()
        return result

    monkeypatch.setattr(pipeline, "analyse_new_stacks", overtaken)


def test_a_worker_sees_what_a_racing_one_stored(project, monkeypatch):
    overtake(monkeypatch, lambda: crash(project, alike(0)))
    crash(project, alike(1))
    assert live(project) == {1: 2}


def test_a_worker_sees_what_people_did_meanwhile(project, first, monkeypatch):
    other = home_of(project, tombstone("other"))
    overtake(monkeypatch, lambda: merging.merge(other, [first], None))
    assert crash(project, alike(1)).issue == other
    assert merging.unmerge(first, None).count == 2

    overtake(monkeypatch, lambda: delete_issue(first))
    assert crash(project, alike(2)).issue.count == 1


def test_stacks_are_compared_before_the_lock_only(project, first, monkeypatch):
    overtake(monkeypatch, lambda: monkeypatch.delattr(second_stage, "compare_each"))
    upload(project, alike(1) + alike(2))
    assert live(project) == {1: 3}


def test_uploads_that_are_leased_out_of_order_are_still_searched_for_only_once(
    project, first, monkeypatch
):
    receive_upload(project, [alike(1).encode()])
    later, _ = receive_upload(project, [alike(2).encode()])
    project.uploads.filter(pk=later.pk).update(due_at=timezone.now() - timedelta(minutes=1))
    overtake(monkeypatch, lambda: monkeypatch.delattr(second_stage, "find_candidates"))
    pipeline.process_pending()
    assert live(project) == {1: 3}


def test_only_strong_evidence_joins_an_ignored_issue(project, first):
    loose = home_of(project, loosely_alike(0))
    for issue in (first, loose):
        triage.set_status(issue, "ignored", None)
    assert crash(project, alike(1)).issue == first
    assert fresh(first).status == "ignored"

    new = crash(project, loosely_alike(1)).issue
    assert (new.status, queries.suggestions_for(new).get().other) == ("open", loose)


def test_nor_does_weak_evidence_join_the_ignored_part_of_a_resolved_issue(project, first):
    loose = home_of(project, loosely_alike(0))
    triage.set_status(loose, "ignored", None)
    triage.set_status(first, "resolved", None)
    assert merging.merge(first, [loose], None).status == "resolved"
    assert crash(project, loosely_alike(1)).issue.status == "open"


def test_a_joined_crash_is_a_regression_by_the_usual_rules(project, first):
    triage.set_status(first, "resolved", None, resolved_in="2.0")
    crash(project, alike(1), app_version="2.0")
    crash(project, alike(2, at=after_the_fix()), app_version="1.9")
    assert fresh(first).status == "resolved"

    crash(project, alike(3, at=after_the_fix()), app_version="2.0")
    assert fresh(first).status == "open"
    assert fresh(first).regressed_at
    assert live(project) == {1: 4}


@pytest.mark.parametrize("status", ["resolved", "ignored"])
def test_the_issue_that_leaves_is_open_and_unassigned(project, first, member, status):
    joined = home_of(project, alike(1))
    triage.set_status(first, status, None)
    triage.assign(first, member, None)
    left = actions.undo(queries.joins_of(first).get(), member)
    assert (left, left.status, left.assignee, left.count) == (joined, "open", None, 1)
    assert (fresh(first).status, fresh(first).count) == (status, 1)
    assert_counts_agree(project)


def test_the_api_for_unmerging_undoes_a_join(project, first, with_token):
    joined = home_of(project, alike(1))
    assert with_token("write").post(f"/api/v1/issues/{joined.pk}/unmerge/").status_code == 200
    assert live(project) == {1: 1, 2: 1}
    assert Match.objects.get().state == "refused"


def test_a_second_undo_leaves_a_later_merge_alone(project, first):
    joined = home_of(project, alike(1))
    match = queries.joins_of(first).get()
    actions.undo(match, None)
    merging.merge(first, [joined], None)
    with pytest.raises(triage.TriageError, match="Nothing changed"):
        actions.undo(match, None)


def test_later_stacks_go_to_the_undone_one_that_they_are_closest_to(project, first):
    callers = ("decode", "load", "seek", "scrub")
    left = merging.unmerge(home_of(project, alike(1, callers)), None)
    assert crash(project, alike(1, callers)).issue == left
    assert crash(project, alike(2, callers)).issue == left
    assert crash(project, alike(3)).issue == first


def test_an_undone_join_survives_reprocessing_and_patterns(project, first):
    merging.unmerge(home_of(project, alike(1)), None)
    Reprocessing(project, dry_run=False).run(lambda _: None)
    skip(project, "module:libvendor.so")
    assert len({each.signed_key for each in Signature.objects.all()}) == 1
    assert live(project) == {1: 1, 2: 1}
    skip(project, "")
    assert live(project) == {1: 1, 2: 1}
    assert not Match.objects.suggested().exists()


def test_a_third_issue_does_not_bridge_an_undone_join(project):
    third = home_of(project, tombstone("decode"))
    Project.objects.update(joins_similar_stacks=False)
    crash(project, alike(0))
    crash(project, alike(1))
    Project.objects.update(joins_similar_stacks=True)
    actions.dismiss(Match.objects.suggested().get(other__number=2), None)
    skip(project, "module:libvendor.so")
    assert live(project) == {third.number: 2, 3: 1}


def test_patterns_neither_make_nor_end_a_join(project, first):
    crash(project, alike(1))
    for patterns in ("module:libvendor.so", "decode\nload\nplay\nstart", ""):
        skip(project, patterns)
        assert live(project) == {1: 2}
    assert actions.undo(queries.joins_of(first).get(), None).count == 1


class TestWithdrawingARegression:
    @pytest.fixture
    def fixed(self, first):
        return triage.set_status(first, "resolved", None, resolved_in="2.0")

    @pytest.fixture
    def joined(self, project, fixed):
        return home_of(project, alike(1, at=after_the_fix()), app_version="2.0")

    def test_that_only_the_join_caused(self, project, fixed, joined):
        crash(project, alike(0, at=after_the_fix()), app_version="1.0")
        left = merging.unmerge(joined, None)
        now = fresh(fixed)
        assert (now.status, now.resolved_in, now.regressed_at) == ("resolved", "2.0", None)
        assert now.resolved_at == fixed.resolved_at
        assert (left.status, left.regressed_at) == ("open", None)
        assert not Activity.objects.filter(kind="regressed").exists()
        assert remarks(now) == [
            "Back to resolved in 2.0: only the crashes of APP-2 had reopened it"
        ]

    def test_not_if_its_own_crashes_are_back(self, project, fixed, joined):
        crash(project, alike(0, at=after_the_fix()), app_version="2.0")
        merging.unmerge(joined, None)
        assert fresh(fixed).status == "open"
        assert remarks(fixed) == ["Still open: APP-2 reopened it, but other crashes are back too"]

    def test_once_the_last_join_that_caused_it_is_undone(self, project, fixed, joined):
        second = home_of(project, alike(2, at=after_the_fix()), app_version="2.1")
        merging.unmerge(joined, None)
        assert fresh(fixed).status == "open"
        merging.unmerge(second, None)
        assert fresh(fixed).status == "resolved"

    def test_not_over_a_later_decision(self, fixed, joined):
        triage.set_status(fixed, "ignored", None)
        merging.unmerge(joined, None)
        assert (fresh(fixed).status, remarks(fixed)) == ("ignored", [])

    def test_not_if_too_many_crashes_would_have_to_be_checked(self, fixed, joined, monkeypatch):
        monkeypatch.setattr(match_regressions, "MAX_CHECKED", 0)
        merging.unmerge(joined, None)
        assert fresh(fixed).status == "open"
        assert remarks(fixed) == ["Still open, though APP-2 reopened it: check that it is back"]

    def test_of_an_issue_that_is_merged_into_another(self, project, fixed):
        other = triage.set_status(home_of(project, tombstone("other")), "ignored", None)
        merging.merge(other, [fixed], None)
        joined = home_of(project, alike(1, at=after_the_fix()), app_version="2.0")
        assert fresh(other).status == "open"
        merging.unmerge(joined, None)
        assert fresh(other).status == "resolved"
        assert merging.unmerge(fixed, None).resolved_in == "2.0"
        assert fresh(other).status == "ignored"


class TestSuggestions:
    def test_accepting_is_a_join_that_undoes_like_any(self, project, first, suggestion, member):
        assert actions.accept(suggestion, member).count == 2
        assert first.history().get(kind="matched").actor == member
        actions.undo(queries.joins_of(first).get(), member)
        assert live(project) == {1: 1, 2: 1}
        assert Match.objects.get().state == "refused"

    @pytest.mark.parametrize("status", ["resolved", "ignored"])
    def test_an_untriaged_issue_follows_the_decision(self, first, suggestion, status):
        triage.set_status(first, status, None)
        assert actions.accept(suggestion, None).status == status
        assert merging.unmerge(suggestion.issue, None).status == "open"

    def test_accepting_can_show_that_a_fix_failed(self, project, first, suggestion):
        triage.set_status(first, "resolved", None)
        crash(project, alike(1, at=after_the_fix()))
        assert actions.accept(suggestion, None).regressed_at
        merging.unmerge(suggestion.issue, None)
        assert fresh(first).status == "resolved"

    def test_of_two_decisions_the_one_that_hides_less_shows(self, first, suggestion):
        triage.set_status(first, "ignored", None)
        triage.set_status(suggestion.issue, "resolved", None)
        assert actions.accept(suggestion, None).status == "resolved"
        assert merging.unmerge(suggestion.issue, None).status == "resolved"
        assert fresh(first).status == "ignored"

    def test_dismissing_is_for_good(self, project, suggestion):
        actions.dismiss(suggestion, None)
        for patterns in ("module:libvendor.so", ""):
            skip(project, patterns)
        assert not Match.objects.suggested().exists()
        with pytest.raises(triage.TriageError, match="Nothing changed"):
            actions.accept(suggestion, None)

    def test_it_follows_a_merge(self, project, first, suggestion):
        other = merging.merge(home_of(project, tombstone("other")), [first], None)
        moved = queries.suggestions_for(suggestion.issue).get()
        assert {moved.issue, moved.other} == {other, suggestion.issue}

    def test_it_goes_when_the_two_are_merged_and_unmerging_keeps_them_apart(
        self, project, first, suggestion
    ):
        merging.merge(first, [suggestion.issue], None)
        assert not Match.objects.exists()
        merging.unmerge(suggestion.issue, None)
        for patterns in ("module:libvendor.so", ""):
            skip(project, patterns)
        assert not Match.objects.suggested().exists()

    def test_it_goes_when_one_side_is_merged_with_a_refused_issue(self, project, first, suggestion):
        other = home_of(project, tombstone("other"))
        merging.merge(first, [other], None)
        merging.unmerge(other, None)
        merging.merge(suggestion.issue, [other], None)
        assert not Match.objects.suggested().exists()

    def test_it_goes_as_soon_as_an_issue_is_deleted(self, first, suggestion, tiny_steps):
        delete_issue(first)
        assert not Match.objects.exists()


def test_deleting_an_issue_deletes_what_joined_it(project, first, tiny_steps):
    upload(project, "".join(alike(release) for release in range(1, 25)))
    delete_issue(first)
    settle()
    assert not Issue.including_deleted.exists()
    assert not Match.objects.exists()
    assert_counts_agree(project)


def test_deleting_a_project_deletes_its_matches(project, suggestion):
    crash(project, alike(2))
    delete_project(project)
    assert not Project.including_deleted.exists()


def test_a_join_goes_with_its_last_crash(project, first):
    joined = crash(project, alike(1))
    home = joined.trace.signature.home
    delete_crash(joined)
    assert not queries.joins_of(first).exists()
    assert fresh(home).survivor() == first
    assert_counts_agree(project)


def test_a_join_can_be_undone_after_its_crashes_were_pruned(project, first, settings):
    joined = home_of(project, alike(1))
    project.crashes.update(received_at=timezone.now() - timedelta(days=9))
    settings.CRASHBOARD_KEEP_CRASHES_DAYS = 1
    apply_retention()
    settle()
    assert not project.crashes.exists()
    assert merging.unmerge(joined, None).count == 1
    assert_counts_agree(project)
