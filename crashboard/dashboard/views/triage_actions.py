"""Triage, from the list or from an issue's page."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event
from django_htmx.middleware import HtmxDetails

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.models import Scope, User
from crashboard.dashboard.forms.common import first_error
from crashboard.dashboard.forms.triage import ShownAtForm, TriageForm
from crashboard.dashboard.views.shortcuts import go_back
from ingest.issues import merging, triage
from ingest.maintenance.delete import delete_issue
from ingest.models import Issue, Project

MAX_SELECTED = 500


@require_POST
@requires(Scope.WRITE)
def apply_triage(request: HttpRequest, slug: str) -> HttpResponse:
    """Apply the pressed button to the issues named, and go back to `next`."""
    project = get_object_or_404(Project, slug=slug)
    form = TriageForm(project, request.POST)
    try:
        if not form.is_valid():
            raise triage.TriageError(first_error(form))
        messages.success(request, _apply(form, _selected(project, form), signed_in(request)))
    except triage.TriageError as error:
        if HtmxDetails(request) and (form.errors or "comment" in form.data):
            return _refuse_in_place(str(error))
        messages.error(request, str(error))
    return go_back(request, project)


@require_POST
@requires(Scope.ADMIN)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    issue = get_object_or_404(Issue.objects.visible(), pk=pk)
    name = issue.short_id
    form = ShownAtForm(request.POST)
    try:
        if not form.is_valid():
            raise triage.TriageError(first_error(form))
        delete_issue(issue, exact=True, shown_at=form.cleaned_data["shown_at"])
    except triage.TriageError as error:
        messages.error(request, str(error))
        return redirect("issue", pk)
    messages.success(request, f"Deleted {name} and its crashes.")
    return redirect("issues", issue.project.slug)


def _refuse_in_place(cause: str) -> HttpResponse:
    """Leave the page as it is, with what was typed and selected. notices.js shows the cause."""
    return trigger_client_event(HttpResponse(status=204), "refused", {"cause": cause})


def _selected(project: Project, form: TriageForm) -> list[Issue]:
    ids = set(form.cleaned_data["issue"])
    if not 0 < len(ids) <= MAX_SELECTED:
        raise triage.TriageError(f"Select between 1 and {MAX_SELECTED} issues first.")
    issues = list(project.issues.filter(pk__in=ids).order_by("-count", "pk"))
    if len(issues) < len(ids):
        which = "The issue" if len(ids) == 1 else "A selected issue"
        raise triage.TriageError(f"{which} is no longer in this project. Nothing changed.")
    return issues


def _apply(form: TriageForm, issues: Sequence[Issue], user: User) -> str:
    """Do it, and say what was done."""
    data = form.cleaned_data
    if data["status"]:
        return _set_status(issues, form, user)
    if "assignee" in form.data:
        return _assign(issues, data["assignee"], user)
    if "merge" in form.data:
        survivor = merging.merge(issues[0], issues[1:], user, exact=True)
        return f"Merged {_named(issues)} into {survivor.short_id}."
    if "unmerge" in form.data:
        return f"{merging.unmerge(issues[0], user).short_id} is an issue of its own again."
    if "comment" in form.data:
        return _comment(issues, data["comment"], user)
    raise triage.TriageError("The form named no action.")


def _set_status(issues: Sequence[Issue], form: TriageForm, user: User) -> str:
    status, version = form.cleaned_data["status"], form.cleaned_data["resolved_in"]
    with _locked_as_shown(issues):
        if status != Issue.Status.OPEN:
            triage.refuse_grown(issues, form.cleaned_data["shown_at"])
        changed = [
            triage.set_status(issue, status, user, resolved_in=version or None) for issue in issues
        ]
    done = f"{'Reopened' if status == Issue.Status.OPEN else status.title()} {_named(issues)}."
    kept = [issue for issue in changed if issue.resolved_in != version]
    if len(kept) == 1:
        return f"{done} {kept[0].short_id} stays resolved in {kept[0].resolved_in}."
    return f"{done} {len(kept)} of them keep their app versions." if kept else done


def _assign(issues: Sequence[Issue], assignee: User | None, user: User) -> str:
    with _locked_as_shown(issues):
        for issue in issues:
            triage.assign(issue, assignee, user)
    named = _named(issues)
    return f"Assigned {named} to {assignee}." if assignee else f"Unassigned {named}."


def _comment(issues: Sequence[Issue], text: str, user: User) -> str:
    """Record it even on an issue that was merged away, so that nothing written is lost."""
    with Project.locked(issues[0].project_id):
        for issue in issues:
            triage.comment(issue, text, user)
    done = f"Commented on {_named(issues)}."
    for issue in issues:
        if issue.merged_into_id:
            return f"{done} {triage.whereabouts(issue)}, whose history shows the comment."
    return done


@contextmanager
def _locked_as_shown(issues: Sequence[Issue]) -> Iterator[None]:
    """Change all of them or none, and never the survivor of a merge that the page did not show."""
    with Project.locked(issues[0].project_id):
        triage.refuse_merged(issues)
        yield


def _named(issues: Sequence[Issue]) -> str:
    return issues[0].short_id if len(issues) == 1 else f"{len(issues)} issues"
