"""The downloads of the issue list's Export menu."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.models import Scope
from crashboard.dashboard.views.issue_list import query_and_sort
from crashboard.exports.files import CRASHES, ISSUES, Export
from crashboard.search.context import SearchError
from ingest.models import Project


@require_safe
@requires(Scope.READ)
def issues(request: HttpRequest, slug: str) -> HttpResponseBase:
    return _download(request, slug, ISSUES)


@require_safe
@requires(Scope.READ)
def crashes(request: HttpRequest, slug: str) -> HttpResponseBase:
    return _download(request, slug, CRASHES)


def _download(request: HttpRequest, slug: str, export: Export) -> HttpResponseBase:
    project = get_object_or_404(Project, slug=slug)
    query, sort = query_and_sort(request)
    try:
        return export.download(request, project, query, sort, signed_in(request))
    except SearchError as error:
        return render(request, "dashboard/bad_search.html", {"error": error}, status=400)
