"""Large changes go in steps. Anything may happen between two, and the counts stay exact."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db.models import F, Sum
from django.utils import timezone

from crashboard.changes import see_through
from ingest.issues import merging, triage
from ingest.issues.corrections import correct_crash
from ingest.maintenance import recount, unused_environments
from ingest.maintenance.delete import delete_crash, delete_issue
from ingest.maintenance.delete_project import delete_project
from ingest.maintenance.retention import apply_retention
from ingest.models import (
    Activity,
    Change,
    Crash,
    Issue,
    IssueDay,
    IssueOs,
    Project,
    Tally,
    Trace,
    Upload,
)
from ingest.pipeline import process_pending
from ingest.traces.outdated import find_outdated, is_up_to_date
from ingest.traces.refresh import refresh_pending
from ingest.uploads.receive import receive_upload, recent_copy
from symbols.base.jobs import Lease
from tests.support import crashy
from tests.support.crashes import (
    add_build,
    assert_counts_agree,
    crash,
    settle,
    take_one_step,
    tombstone,
    upload,
)

FUNCTIONS = ["alpha", "beta", "gamma"]


def issue_of(project, function, count, **options):
    text = "".join(tombstone(function, **options) for _ in range(count))
    return upload(project, text).crashes.first().issue


def count_of(issue):
    return Issue.objects.get(pk=issue.pk).count


@pytest.mark.parametrize("seed", range(3))
def test_random_histories_with_changes_left_half_done(project, settings, tiny_steps, seed):
    settings.CRASHBOARD_MAX_TAG_VALUES, settings.CRASHBOARD_KEEP_CRASHES_DAYS = 8, 30
    chance = random.Random(seed)
    #: Each crash that is counted, pruned or not: id -> its trace's id and its user.
    counted = {}

    def arrive():
        frames = chance.sample(FUNCTIONS, chance.randint(1, 2))
        for _ in range(3):
            at = f"2026-06-0{chance.randint(1, 2)} {chance.randint(10, 20)}:00:00+0000"
            user = str(chance.randrange(15))
            text = tombstone(*frames, os=chance.choice(["15", "16"]), at=at)
            stored = crash(project, text, tags={"user": user})
            counted[stored.pk] = (stored.trace_id, user)

    def some_issue():
        return chance.choice(Issue.objects.order_by("pk"))

    def some_crash():
        return chance.choice(Crash.objects.visible().order_by("pk"))

    def change_rules():
        project.skip_patterns = "\n".join(chance.sample(FUNCTIONS, chance.randint(0, 1)))
        project.save()
        find_outdated()
        refresh_pending()

    def delete_one():
        gone = some_crash()
        delete_crash(gone)
        del counted[gone.pk]

    def delete_many():
        issue = some_issue().survivor()
        traces = set(Trace.objects.filter(signature__issue=issue).values_list("pk", flat=True))
        delete_issue(issue)
        for pk in [pk for pk, (trace_id, _) in counted.items() if trace_id in traces]:
            del counted[pk]

    def prune():
        old = Crash.objects.filter(pk__in=[some_crash().pk for _ in range(3)])
        old.update(received_at=timezone.now() - timedelta(40))
        apply_retention()

    actions = [
        *[arrive] * 3,
        *[change_rules] * 2,
        *[lambda: merging.merge(some_issue(), [some_issue()], None)] * 3,
        *[lambda: merging.unmerge(some_issue(), None)] * 3,
        *[lambda: take_one_step(chance.choice(Change.objects.order_by("pk")))] * 6,
        *(delete_one, delete_many, prune, prune, unused_environments.sweep),
        lambda: correct_crash(some_crash(), {"os_version": chance.choice(["14", "16"])}),
    ]
    for _ in range(90):
        with suppress(triage.TriageError, IndexError):  # There may be nothing to choose from.
            chance.choice(actions)()
        assert_counts_agree(project)

    settle()
    assert_counts_agree(project)
    assert Issue.objects.live().aggregate(total=Sum("count", default=0))["total"] == len(counted)
    assert not Issue.including_deleted.filter(is_deleted=True).exists()
    assert not Tally.objects.exclude(issue=F("trace__signature__issue")).exists()
    assert not Tally.objects.filter(count__lte=0).exists()
    for stored in Crash.objects.with_stacks():
        assert (stored.trace_id, stored.report.tags["user"]) == counted[stored.pk]


def test_a_small_merge_is_over_before_it_returns(project):
    target, other = issue_of(project, "alpha", 2), issue_of(project, "beta", 3)
    assert merging.merge(target, [other], None).count == 5
    assert not Change.objects.exists()


def test_a_large_merge_takes_new_crashes_at_once_and_the_old_ones_in_steps(project, tiny_steps):
    target, other = issue_of(project, "alpha", 1), issue_of(project, "beta", 7)
    assert merging.merge(target, [other], None).count == 3
    assert crash(project, tombstone("beta")).issue == target
    assert not is_up_to_date(project)

    settle()
    assert (count_of(target), count_of(other), target.crashes.count()) == (9, 0, 9)
    assert is_up_to_date(project)


def test_an_os_version_is_not_new_because_its_crashes_have_yet_to_move(project, tiny_steps):
    target, other = issue_of(project, "alpha", 1, os="15"), issue_of(project, "beta", 4, os="15")
    crash(project, tombstone("beta", os="16"))
    Activity.objects.all().delete()
    merging.merge(target, [other], None)

    crash(project, tombstone("beta", os="16"))
    crash(project, tombstone("beta", os="17"))
    new = Activity.objects.filter(kind=Activity.Kind.NEW_OS)
    assert [activity.text for activity in new] == ["Android 17"]


def test_pruned_counts_follow_a_merge_and_its_undoing(project, settings, tiny_steps):
    target = issue_of(project, "alpha", 1, at="2026-06-15 10:00:00+0000")
    other = issue_of(project, "beta", 3, at="2026-01-01 10:00:00+0000")
    settings.CRASHBOARD_KEEP_CRASHES_DAYS = 30
    other.crashes.update(received_at=timezone.now() - timedelta(40))
    apply_retention()
    settle()
    assert not other.crashes.exists()

    merging.merge(target, [other], None)
    settle()
    assert (count_of(target), Issue.objects.get(pk=target.pk).first_seen) == (4, other.first_seen)
    merging.unmerge(other, None)
    settle()
    assert (count_of(other), Issue.objects.get(pk=target.pk).first_seen) == (3, target.first_seen)
    assert_counts_agree(project)


def test_a_late_build_gives_its_version_in_steps_and_finds_the_regression(project, tiny_steps):
    issue = crash(project, crashy.tombstone(pid=1)).issue
    triage.set_status(issue, Issue.Status.RESOLVED, None, resolved_in="2.0")
    for pid in range(2, 7):
        crash(project, crashy.tombstone(pid=pid))

    add_build(crashy.UNSTRIPPED, app_version="2.0")
    issue = Issue.objects.live().get()
    assert (issue.status, issue.facets.get(key="app_version", value="2.0").count) == ("open", 6)
    assert_counts_agree(project)


def test_a_crash_that_recurs_while_its_issue_is_deleted_starts_a_new_issue(project, tiny_steps):
    issue = issue_of(project, "alpha", 5)
    again = tombstone("alpha")
    crash(project, again)
    delete_issue(issue)
    assert issue.crashes.exists()

    kept = {crash(project, tombstone("alpha")), crash(project, again)}
    settle()
    assert set(Crash.objects.all()) == kept
    assert (Issue.including_deleted.get().count, Upload.objects.count()) == (2, 2)
    assert_counts_agree(project)


def test_the_same_file_can_be_sent_again_while_its_issue_is_deleted(project, tiny_steps):
    data = "".join(tombstone("alpha") for _ in range(5)).encode()
    first, _ = receive_upload(project, [data])
    process_pending()
    delete_issue(Issue.objects.get())
    assert recent_copy(project, data) is None

    second, is_new = receive_upload(project, [data])
    assert (is_new, receive_upload(project, [data])) == (True, (second, False))
    assert Upload.objects.filter(pk=first.pk).exists()
    process_pending()
    settle()
    assert (Upload.objects.get(), Issue.including_deleted.get().count) == (second, 5)


def test_deleting_an_issue_spares_the_crashes_that_are_still_leaving_it(project, tiny_steps):
    holder, merged = issue_of(project, "alpha", 1), issue_of(project, "beta", 7)
    merging.merge(holder, [merged], None)
    settle()
    merging.unmerge(merged, None)
    delete_issue(holder)

    assert see_through(Change.objects.filter(kind=Change.Kind.DELETE_ISSUE)) == []
    assert (Issue.including_deleted.get().count, merged.crashes.count()) == (7, 7)
    assert_counts_agree(project)


def test_a_project_is_deleted_with_what_arrives_meanwhile(project, other_project, tiny_steps):
    merging.merge(issue_of(project, "alpha", 3), [issue_of(project, "beta", 5)], None)
    kept = crash(other_project, tombstone("alpha"))
    delete_project(project)
    successor = Project.objects.create(slug="app", name="Again")
    for _ in range(8):
        take_one_step(Change.objects.get(kind=Change.Kind.DELETE_PROJECT))
    upload(project, tombstone("gamma"))

    settle()
    assert set(Project.including_deleted.all()) == {other_project, successor}
    assert (Crash.objects.get(), Upload.objects.get()) == (kept, kept.upload)
    assert_counts_agree(other_project)


def test_a_recount_stays_right_when_crashes_arrive_after_its_snapshot(project, monkeypatch):
    issue = issue_of(project, "alpha", 3)
    Issue.objects.update(count=10, first_seen=issue.first_seen - timedelta(9))
    IssueOs.objects.update(first_seen=issue.first_seen - timedelta(9))
    IssueDay.objects.all().delete()
    in_steps = recount._in_steps

    def arrive_first(mismatches):
        crash(project, tombstone("alpha"))
        return in_steps(mismatches)

    monkeypatch.setattr(recount, "_in_steps", arrive_first)
    recount.start(project)
    settle()
    assert (count_of(issue), IssueDay.objects.get().count) == (4, 4)
    assert_counts_agree(project)


def test_a_recount_that_was_overtaken_corrects_nothing(project):
    issue = issue_of(project, "alpha", 3)
    Issue.objects.update(count=10)
    overtaken = recount.start(project)
    recount.start(project)

    recount.mend(Lease(overtaken.claim, [overtaken]))
    assert count_of(issue) == 10
    settle()
    assert count_of(issue) == 3
