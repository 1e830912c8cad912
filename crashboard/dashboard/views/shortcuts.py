"""What several views share."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme

from ingest.models import Issue, Project


def current_issue(pk: int) -> Issue:
    """Return the issue that holds this one's crashes now."""
    issues = Issue.objects.visible().select_related("project", "assignee")
    issue = get_object_or_404(issues, pk=pk).survivor()
    # One that was just split off has traces, and gets its counts from a change.
    if not issue.count and not issue.signatures.exists():
        raise Http404
    return issue


def go_back(request: HttpRequest, project: Project) -> HttpResponse:
    """Redirect to the form's `next`, if that is one of our pages."""
    back = request.POST.get("next", "")
    is_local = back.startswith("/") and back.isprintable()
    if is_local and url_has_allowed_host_and_scheme(back, allowed_hosts=None):
        return redirect(back)
    return redirect("issues", project.slug)
