"""The page of a project's repository."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.sources import coverage
from crashboard.sources.forms import RepositoryForm
from crashboard.sources.models import Repository
from ingest.models import Project
from symbols.base.errors import OutageError
from symbols.builds.commits import commits_for


@requires(Scope.ADMIN)
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    repository = Repository.of(project)
    form = RepositoryForm(_with_suggestion(request.POST) or None, repository)
    if form.is_valid() and "preview" not in request.POST:
        repository.store()
        messages.success(request, f"Saved the repository {repository.url}.")
        return redirect("repository", slug)
    context = {
        "project": project,
        "form": form,
        "repository": repository,
        "has_commits": commits_for(project.pk).exists(),
    }
    return render(request, "sources/repository.html", context | _preview(repository))


@require_POST
@requires(Scope.ADMIN)
def remove(request: HttpRequest, slug: str) -> HttpResponse:
    get_object_or_404(Repository, project__slug=slug).delete()
    messages.success(request, "Removed the repository. Frames no longer link to it.")
    return redirect("repository", slug)


def _with_suggestion(posted: QueryDict) -> QueryDict:
    """A suggestion's button sends the form, and its prefix as `add`."""
    data = posted.copy()
    if "add" in data:
        data["prefixes"] = f"{data.get('prefixes', '').strip()}\n{data['add']}".strip()
    return data


def _preview(repository: Repository) -> dict[str, Any]:
    try:
        files = coverage.source_files(repository.project)
    except OutageError as error:
        return {"outage": error}
    return {
        "has_files": bool(files),
        "covered": coverage.coverage(repository, files),
        "suggestions": coverage.suggestions(repository, files),
    }
