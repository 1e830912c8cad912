"""What people do to issues. Pages and the API share these.

An action on an issue that was merged away applies to its survivor, which is returned.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.contrib.auth.base_user import AbstractBaseUser
from django.utils import timezone

from ingest import changes
from ingest.issues import update_crashes
from ingest.issues.regroup import hand_over, redirect_into
from ingest.issues.titles import update_titles
from ingest.models import Activity, Issue, Project, Signature

#: None for a token or a command.
Actor = AbstractBaseUser | None

_KINDS: dict[str, Activity.Kind] = {
    Issue.Status.OPEN: Activity.Kind.REOPENED,
    Issue.Status.RESOLVED: Activity.Kind.RESOLVED,
    Issue.Status.IGNORED: Activity.Kind.IGNORED,
}


class TriageError(Exception):
    """An action that cannot be done. The message is for the user."""


def set_status(issue: Issue, status: str, actor: Actor, *, resolved_in: str = "") -> Issue:
    """Resolve, ignore or reopen. App versions before `resolved_in` never reopen the issue."""
    if resolved_in and status != Issue.Status.RESOLVED:
        raise TriageError("Only a resolved issue has an app version that it was resolved in.")
    with _locked_survivor(issue) as issue:
        if (issue.status, issue.resolved_in) != (status, resolved_in):
            issue.status, issue.resolved_in, issue.regressed_at = status, resolved_in, None
            issue.resolved_at = timezone.now() if status == Issue.Status.RESOLVED else None
            issue.save(update_fields=["status", "resolved_in", "resolved_at", "regressed_at"])
            log(issue, _KINDS[status], actor, resolved_in)
        return issue


def assign(issue: Issue, assignee: AbstractBaseUser | None, actor: Actor) -> Issue:
    assignee_id = assignee.pk if assignee else None
    with _locked_survivor(issue) as issue:
        if issue.assignee_id != assignee_id:
            issue.assignee_id = assignee_id
            issue.save(update_fields=["assignee"])
            log(issue, Activity.Kind.ASSIGNED, actor, assignee.get_username() if assignee else "")
        return issue


def comment(issue: Issue, text: str, actor: Actor) -> Activity:
    if not text.strip():
        raise TriageError("The comment is empty.")
    return log(issue.survivor(), Activity.Kind.COMMENT, actor, text.strip())


def merge(target: Issue, others: Iterable[Issue], actor: Actor) -> Issue:
    """Move the crashes of `others` into `target`. `unmerge` undoes it."""
    with _locked_survivor(target) as target:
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


def log(
    issue: Issue, kind: Activity.Kind, actor: Actor, text: str = "", *, other: Issue | None = None
) -> Activity:
    actor_id = actor.pk if actor else None
    return Activity.objects.create(
        issue=issue, kind=kind, actor_id=actor_id, text=text, other=other
    )


def _move_crashes_into(issue: Issue) -> Issue:
    """Return the issue with what a head start can move. A worker moves the rest."""
    moves = update_crashes.pending(issue.project_id).filter(signature__issue=issue)
    changes.advance(moves, update_crashes.step)
    return Issue.objects.get(pk=issue.pk)


@contextmanager
def _locked_survivor(issue: Issue) -> Iterator[Issue]:
    with Project.locked(issue.project_id):
        yield Issue.objects.get(pk=issue.pk).survivor()
