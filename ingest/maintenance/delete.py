"""Deleting a crash or an issue permanently, and taking it out of the counts."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime

from django.db.models import CharField, Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Cast, Concat

from ingest import changes
from ingest.counts import ledger
from ingest.counts.entries import tally_entries
from ingest.grouping import worker_name
from ingest.issues.empty_traces import delete_empty_trace
from ingest.issues.titles import update_titles
from ingest.issues.triage import refuse_grown, refuse_merged
from ingest.issues.update_crashes import update_crashes, update_pruned_tallies
from ingest.issues.variants.naming import delete_unused
from ingest.issues.variants.splitting import refuse_while_splitting, splits_of
from ingest.maintenance.step_size import STEP_TRACES, first_ids, first_ids_by_size
from ingest.models import (
    Activity,
    Change,
    Crash,
    FormerHome,
    Issue,
    Match,
    Project,
    Repeat,
    Tally,
    Trace,
    Upload,
    Variant,
    packing,
)
from symbols.base.jobs import requeue


def delete_crash(crash: Crash) -> None:
    """Delete a crash and take it out of the counts. An issue goes with its last crash."""
    with Project.locked(crash.project_id) as project:
        current = Crash.objects.visible().filter(pk=crash.pk).first()
        if not current:
            return
        _delete_crashes(project, [crash.pk])
        trace = current.trace
        issue = trace.signature.issue
        if trace.count:
            _take_new_sample(trace)
            update_titles([issue.pk])
            return
        if Trace.objects.filter(signature__issue=issue).exclude(pk=trace.pk).exists():
            delete_empty_trace(trace)
            return
        deletion = _hide(issue)
    changes.advance([deletion], step)


def delete_issue(issue: Issue, *, exact: bool = False, shown_at: datetime | None = None) -> None:
    """Hide an issue at once, and delete it in steps. A crash that recurs starts a new issue.

    An issue that was merged away stands for its survivor, or with `exact` is refused.
    """
    with Project.locked(issue.project_id):
        if exact:
            refuse_merged([issue])
        refuse_grown([issue], shown_at)
        survivor = Issue.objects.get(pk=issue.pk).survivor()
        refuse_while_splitting(survivor)
        deletion = _hide(survivor)
    changes.advance([deletion], step)


def step(project: Project, change: Change) -> bool:
    issue = change.issue
    assert issue  # Only this change deletes it.
    if trace_ids := first_ids(Trace.objects.filter(signature__issue=issue), STEP_TRACES):
        _empty_traces(project, trace_ids)
        return False
    # Crashes that are still on their way to another issue stay.
    family = issue.family()
    if crash_ids := first_ids(Crash.objects.filter(issue__in=family)):
        update_crashes(project, crash_ids)
        return False
    if tally_ids := first_ids(Tally.objects.filter(issue__in=family)):
        update_pruned_tallies(project, tally_ids)
        return False
    if former_ids := first_ids(FormerHome.objects.filter(home__in=family)):
        FormerHome.objects.filter(pk__in=former_ids).delete()
        return False
    # Thousands of signatures may have joined it. Members come after those that they redirect to.
    if member_ids := family[1:][-STEP_TRACES:]:
        Issue.including_deleted.filter(pk__in=member_ids).only("pk").delete()
        return False
    if activity_ids := first_ids(issue.activities.all()):
        Activity.objects.filter(pk__in=activity_ids).only("pk").delete()
        return False
    split_variants = list(
        Variant.objects.filter(splits__issue__in=family).values_list("pk", flat=True)
    )
    issue.delete()
    delete_unused(split_variants)
    return True


def _hide(issue: Issue) -> Change:
    sides = [side for split in splits_of(issue) for side in (split.issue, split.source) if side]
    Issue.objects.filter(pk__in=issue.family()).update(is_deleted=True)
    Match.objects.suggested().involving([issue.pk]).delete()
    update_titles({side.survivor().pk for side in sides} - {issue.pk})
    issue.signatures.update(
        key=Concat(Value("deleted "), Cast("pk", CharField())), separated_from=""
    )
    return Change.start(issue.project_id, Change.Kind.DELETE_ISSUE, issue=issue)


def _empty_traces(project: Project, trace_ids: list[int]) -> None:
    """Delete some crashes of these traces, or else some pruned counts, or else the traces."""
    if crash_ids := first_ids_by_size(Crash.objects.filter(trace__in=trace_ids), "upload__size"):
        _delete_crashes(project, crash_ids)
    elif tally_ids := first_ids(Tally.objects.filter(trace__in=trace_ids)):
        ledger.replace(project, tally_entries(Tally.objects.filter(pk__in=tally_ids)), [])
    else:
        traces = Trace.objects.filter(pk__in=trace_ids)
        variant_ids = list(traces.values_list("variant", flat=True))
        traces.only("pk").delete()
        delete_unused(variant_ids)


def _take_new_sample(trace: Trace) -> None:
    """A trace is made from its first crash, which may be the one that was deleted."""
    if oldest := trace.crashes.with_facts().order_by("pk").first():
        stack = packing.with_details(trace.sample, oldest.details)
        # Only the ids may show that a thread is the main one, so keep what they were taken for.
        thread_name = worker_name(trace.sample) or None
        sample = oldest.facts.applied_to(stack)
        sample = replace(sample, pid=None, tid=None, thread_name=thread_name)
        row = Trace.objects.filter(pk=trace.pk)
        row.update(packed_sample=packing.pack(sample))
        requeue(row)


def _delete_crashes(project: Project, crash_ids: list[int]) -> None:
    """Delete crashes, and every upload of them that holds no other crash."""
    crashes = Crash.objects.filter(pk__in=crash_ids)
    positions_by_upload = defaultdict(list)
    for upload_id, position in crashes.exclude(upload=None).values_list("upload", "position"):
        positions_by_upload[upload_id].append(position)
    repeating = Repeat.objects.filter(crash__in=crash_ids).values_list("upload", flat=True)
    uploads = Upload.objects.filter(pk__in={*positions_by_upload, *repeating})

    with ledger.recounting(project, crash_ids):
        crashes.only("pk").delete()
    empty = _without_crashes(uploads)
    empty.only("pk").delete()
    # `repeats` keeps the deleted ids, which tell reprocessing not to restore those.
    for upload in uploads.only("dropped"):
        upload.dropped += positions_by_upload[upload.pk]
        upload.save(update_fields=["dropped"])


def _without_crashes(uploads: QuerySet[Upload]) -> QuerySet[Upload]:
    holds = Exists(Crash.objects.filter(upload=OuterRef("pk")))
    repeats = Exists(Repeat.objects.filter(upload=OuterRef("pk")))
    return uploads.filter(~holds, ~repeats)
