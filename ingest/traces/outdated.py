"""Finding the traces and walks that are older than one of their builds or than the rules."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from ingest import changes
from ingest.issues import update_crashes
from ingest.issues.variants import moves
from ingest.models import LackedBuild, Project, Trace, TraceModule, Walk
from ingest.traces.version_edits import follow_version_edits
from symbols.base import turns
from symbols.base.batches import chunked, grouped
from symbols.base.jobs import requeue
from symbols.models import Revision, VersionEdit


def find_outdated() -> None:
    """Queue every such dump to be walked again, and trace to be resolved and signed again."""
    follow_version_edits()
    for walks in _walks_behind_their_builds():
        _requeue_walks_in_steps(walks)
    for traces in _behind_their_builds():
        requeue_in_steps(traces)
    for project in Project.objects.all():
        if project.signed_with != project.rules_fingerprint:
            row = Project.objects.filter(pk=project.pk)
            # After a kill the traces are signed with two sets of rules, whichever is in force.
            row.update(signed_with="")
            requeue_in_steps(project.traces.all())
            row.update(signed_with=project.rules_fingerprint)


def is_up_to_date(project: Project) -> bool:
    """Tell whether no regrouping is under way or due."""
    # Here and below, in the order that the work goes, so that none is missed as it moves on.
    if has_outdated_traces(project):
        return False
    moving = moves.pending(project.pk) | update_crashes.pending(project.pk)
    return not moving.filter(due_at__isnull=False).exists()


def has_outdated_traces(project: Project) -> bool:
    if VersionEdit.objects.exists():
        return True
    if any(_has_one_of(project, walks) for walks in _walks_behind_their_builds()):
        return True
    is_behind = any(traces.filter(project=project).exists() for traces in _behind_their_builds())
    return is_behind or is_regrouping(project)


def is_regrouping(project: Project) -> bool:
    if project.signed_with != project.rules_fingerprint:
        return True
    if _has_one_of(project, Walk.objects.filter(due_at__isnull=False)):
        return True
    # As a subquery, the queue's small index is read rather than all of the project's traces.
    queued = Trace.objects.filter(due_at__isnull=False)
    return project.traces.filter(pk__in=queued.values("pk")).exists()


def _has_one_of(project: Project, walks: QuerySet[Walk]) -> bool:
    """Start from the few walks. With a join or IN, SQLite reads all of the project's uploads."""
    return walks.filter(Exists(project.uploads.filter(pk=OuterRef("pk")))).exists()


def requeue_in_steps(traces: QuerySet[Trace]) -> None:
    """Queue a signature's traces side by side, so that they are regrouped together."""
    rows = traces.order_by("signature", "pk").values_list("project", "pk")
    for project_id, own in grouped(rows, lambda row: row[0]).items():
        steps = chunked((pk for _, pk in own), changes.STEP_ROWS)
        changes.for_each(project_id, steps, _requeue)


def _requeue(project: Project, trace_ids: list[int]) -> None:
    requeue(Trace.objects.filter(pk__in=trace_ids))


def _requeue_walks_in_steps(walks: QuerySet[Walk]) -> None:
    steps = chunked(list(walks.values_list("pk", flat=True)), changes.STEP_ROWS)
    turns.for_each(
        transaction.atomic, steps, lambda _, ids: requeue(Walk.objects.filter(pk__in=ids))
    )


def _behind_their_builds() -> Iterator[QuerySet[Trace]]:
    for key, number in _newer_revisions(TraceModule.objects.all()):
        outdated = Trace.objects.filter(modules__key=key, modules__revision__lt=number)
        yield outdated.filter(status=Trace.Status.PROCESSED)


def _walks_behind_their_builds() -> Iterator[QuerySet[Walk]]:
    for key, number in _newer_revisions(LackedBuild.objects.all()):
        outdated = Walk.objects.filter(lacked_builds__key=key, lacked_builds__revision__lt=number)
        yield outdated.filter(status=Walk.Status.PROCESSED)


def _newer_revisions(uses: QuerySet[TraceModule] | QuerySet[LackedBuild]) -> list[tuple[str, int]]:
    """List the key and number of each revision that one of these rows has fallen behind."""
    behind = uses.filter(key=OuterRef("key"), revision__lt=OuterRef("number"))
    return list(Revision.objects.filter(Exists(behind)).values_list("key", "number"))
