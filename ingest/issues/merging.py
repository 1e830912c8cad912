"""Merging issues by hand, and undoing it."""

from collections.abc import Iterable

from ingest import changes
from ingest.issues import update_crashes
from ingest.issues.regroup import hand_over, redirect_into
from ingest.issues.titles import update_titles
from ingest.issues.triage import Actor, TriageError, log
from ingest.models import Activity, Issue, Project, Signature


def merge(target: Issue, others: Iterable[Issue], actor: Actor) -> Issue:
    """Move the crashes of `others` into `target`. `unmerge` undoes it."""
    with Project.locked(target.project_id):
        target = Issue.objects.get(pk=target.pk).survivor()
        sources = {Issue.objects.get(pk=other.pk).survivor() for other in others} - {target}
        if not sources:
            raise TriageError("Choose at least two different issues to merge.")
        if any(source.project_id != target.project_id for source in sources):
            raise TriageError("Only issues of one project can be merged.")
        for source in sorted(sources, key=lambda source: source.pk):
            redirect_into(target, source, by_hand=True)
            log(target, Activity.Kind.MERGED, actor, other=source)
        update_titles([target.pk])
    return _move_crashes_into(target)


def unmerge(merged: Issue, actor: Actor) -> Issue:
    """Give an issue that a person merged its crashes back, and return it."""
    with Project.locked(merged.project_id):
        merged = Issue.objects.get(pk=merged.pk)
        if not merged.merged_by_hand:
            raise TriageError(f"{merged.short_id} was not merged into another issue by hand.")
        holder = merged.survivor()
        its_own = Signature.objects.filter(home__in=merged.family())
        if not its_own.exists():
            raise TriageError(f"Regrouping has since made {merged.short_id} part of the same bug.")
        hand_over(its_own, merged)
        if not holder.signatures.exists():
            raise TriageError(f"{holder.short_id} would be left with no crashes.")
        Issue.objects.filter(pk=merged.pk).update(merged_into=None, merged_by_hand=False)
        log(holder, Activity.Kind.UNMERGED, actor, other=merged)
        update_titles([holder.pk, merged.pk])
    return _move_crashes_into(merged)


def _move_crashes_into(issue: Issue) -> Issue:
    """Return the issue with what a head start can move. A worker moves the rest."""
    moves = update_crashes.pending(issue.project_id).filter(signature__issue=issue)
    changes.advance(moves, update_crashes.step)
    return Issue.objects.get(pk=issue.pk)
