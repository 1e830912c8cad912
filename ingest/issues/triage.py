"""What people do to issues. Pages and the API share these.

An action on an issue that was merged away applies to its survivor, which is returned. A page, which
must act on just what it showed, calls `refuse_merged` first.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import transaction
from django.utils import timezone

from ingest.issues import decisions, signals
from ingest.models import Activity, Issue, Project
from ingest.versions import normalise

#: None for a token or a command.
Actor = AbstractBaseUser | None

_KINDS: dict[str, Activity.Kind] = {
    Issue.Status.OPEN: Activity.Kind.REOPENED,
    Issue.Status.RESOLVED: Activity.Kind.RESOLVED,
    Issue.Status.IGNORED: Activity.Kind.IGNORED,
}


class TriageError(Exception):
    """An action that cannot be done. The message is for the user."""


def refuse_merged(issues: Iterable[Issue]) -> None:
    """Fail if any has become part of another issue. Call it under the lock that the action has."""
    merged = Issue.objects.filter(pk__in=[issue.pk for issue in issues], merged_into__isnull=False)
    if issue := merged.order_by("number").first():
        raise TriageError(f"{whereabouts(issue)}. Nothing changed.")


def refuse_grown(issues: Iterable[Issue], shown_at: datetime | None) -> None:
    """Fail if any has taken in another issue since a page showed it."""
    if not shown_at:
        return
    kinds = [Activity.Kind.MERGED, Activity.Kind.JOINED, Activity.Kind.MATCHED]
    since = Activity.objects.filter(issue__in=issues, kind__in=kinds, created_at__gt=shown_at)
    # A stack that joined as it arrived is no more news to the page than any other new crash.
    for merge in since.exclude(kind=Activity.Kind.MATCHED, other__created_at__gt=shown_at):
        if merge.other and merge.other.survivor() == merge.issue:
            raise TriageError(f"{whereabouts(merge.other)}. Nothing changed: look at it again.")


def whereabouts(merged: Issue) -> str:
    return f"{merged.short_id} has since been merged into {merged.survivor().short_id}"


def set_status(issue: Issue, status: str, actor: Actor, *, resolved_in: str | None = None) -> Issue:
    """Resolve, ignore or reopen. App versions before `resolved_in` never reopen the issue.

    Without `resolved_in`, an issue that is resolved already keeps its version. "" removes it.
    """
    if resolved_in and status != Issue.Status.RESOLVED:
        raise TriageError("Only a resolved issue has an app version that it was resolved in.")
    with _locked_survivor(issue) as issue:
        if resolved_in is None:
            resolved_in = issue.resolved_in if status == issue.status else ""
        resolved_in = normalise(resolved_in)
        if (issue.status, issue.resolved_in) != (status, resolved_in):
            resolved_at = timezone.now() if status == Issue.Status.RESOLVED else None
            decisions.decide_status(issue, decisions.State(status, resolved_at, resolved_in))
            log(issue, _KINDS[status], actor, resolved_in)
        return issue


def assign(issue: Issue, assignee: AbstractBaseUser | None, actor: Actor) -> Issue:
    assignee_id = assignee.pk if assignee else None
    with _locked_survivor(issue) as issue:
        if issue.assignee_id != assignee_id:
            decisions.decide_assignee(issue, assignee_id)
            name = assignee.get_username() if assignee else ""
            activity = log(issue, Activity.Kind.ASSIGNED, actor, name)
            if assignee:
                signals.assigned.send(Issue, activity=activity, assignee_id=assignee_id)
        return issue


def comment(issue: Issue, text: str, actor: Actor) -> Activity:
    """Comment on this very issue. If it was merged away, its survivor's history shows it."""
    if not text.strip():
        raise TriageError("The comment is empty.")
    with transaction.atomic():
        activity = log(issue, Activity.Kind.COMMENT, actor, text.strip())
        signals.commented.send(Issue, activity=activity)
    return activity


def log(
    issue: Issue, kind: Activity.Kind, actor: Actor, text: str = "", *, other: Issue | None = None
) -> Activity:
    actor_id = actor.pk if actor else None
    return Activity.objects.create(
        issue=issue, kind=kind, actor_id=actor_id, text=text, other=other
    )


@contextmanager
def _locked_survivor(issue: Issue) -> Iterator[Issue]:
    with Project.locked(issue.project_id):
        yield Issue.objects.get(pk=issue.pk).survivor()
