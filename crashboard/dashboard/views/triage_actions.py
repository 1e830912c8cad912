"""Triage, from the list or from an issue's page."""

from collections.abc import Sequence

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.models import Scope, User
from crashboard.dashboard.forms.common import first_error
from crashboard.dashboard.forms.triage import TriageForm
from ingest.issues import merging, triage
from ingest.maintenance.delete import delete_issue
from ingest.models import Issue, Project

MAX_SELECTED = 500


@require_POST
@requires(Scope.WRITE)
def apply_triage(request: HttpRequest, slug: str) -> HttpResponse:
    """Apply the pressed button to the issues named, and go back to `next`."""
    project = get_object_or_404(Project, slug=slug)
    form = TriageForm(request.POST)
    try:
        if not form.is_valid():
            raise triage.TriageError(first_error(form))
        if outcome := _apply(form, _selected(project, form), signed_in(request)):
            messages.success(request, outcome)
    except triage.TriageError as error:
        messages.error(request, str(error))
    back = request.POST.get("next", "")
    is_local = back.startswith("/") and back.isprintable()
    if is_local and url_has_allowed_host_and_scheme(back, allowed_hosts=None):
        return redirect(back)
    return redirect("issues", slug)


@require_POST
@requires(Scope.ADMIN)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    # Not its survivor: a page from before a merge must not delete more than it showed.
    issue = get_object_or_404(Issue.objects.visible().live(), pk=pk)
    name = issue.short_id
    delete_issue(issue)
    messages.success(request, f"Deleted {name} and its crashes.")
    return redirect("issues", issue.project.slug)


def _selected(project: Project, form: TriageForm) -> list[Issue]:
    ids = set(form.cleaned_data["issue"])
    if not 0 < len(ids) <= MAX_SELECTED:
        raise triage.TriageError(f"Select between 1 and {MAX_SELECTED} issues first.")
    issues = list(project.issues.filter(pk__in=ids).order_by("-count", "pk"))
    if len(issues) < len(ids):
        raise triage.TriageError("A selected issue is no longer in this project. Nothing changed.")
    return issues


def _apply(form: TriageForm, issues: Sequence[Issue], user: User) -> str:
    """Do it, and say what was done."""
    data = form.cleaned_data
    named = issues[0].short_id if len(issues) == 1 else f"{len(issues)} issues"
    if status := data["status"]:
        for issue in issues:
            triage.set_status(issue, status, user, resolved_in=data["resolved_in"])
        return f"{'Reopened' if status == Issue.Status.OPEN else status.title()} {named}."
    if "assignee" in form.data:
        assignee = data["assignee"]
        for issue in issues:
            triage.assign(issue, assignee, user)
        return f"Assigned {named} to {assignee}." if assignee else f"Unassigned {named}."
    if "merge" in form.data:
        return f"Merged {named} into {merging.merge(issues[0], issues[1:], user).short_id}."
    if "unmerge" in form.data:
        return f"{merging.unmerge(issues[0], user).short_id} is an issue of its own again."
    if "comment" in form.data:
        triage.comment(issues[0], data["comment"], user)
        return ""
    raise triage.TriageError("The form named no action.")
