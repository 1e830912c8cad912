"""Correcting the app versions and commits that builds were uploaded with."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.display.wording import plural
from symbols.base.commit_ids import CommitError, clean_commit, is_listed
from symbols.base.text import storable
from symbols.builds.commits import add_commit, commits_named, remove_commits
from symbols.builds.versions import remove_versions, versions_named
from symbols.models import Build


@requires(Scope.SYMBOLS)
@require_POST
def give_commit(request: HttpRequest, pk: int) -> HttpResponse:
    build = get_object_or_404(Build, pk=pk)
    try:
        if commit := clean_commit(request.POST.get("commit", "")):
            add_commit(build, commit, timezone.now())
            message = f"{build.name} ({build.arch}) has the commit {commit}."
            if build.commit and not is_listed(commit, [build.commit]):
                message += f" Links stay at {build.commit} until you take that one off."
            messages.success(request, message)
    except CommitError as error:
        messages.error(request, str(error))
    return redirect("builds")


@requires(Scope.SYMBOLS)
@require_POST
def remove_commit(request: HttpRequest) -> HttpResponse:
    commits = commits_named(request.POST.get("commit", "")).filter(_of_chosen_build(request))
    return _report_removal(request, "commit", remove_commits(commits))


@requires(Scope.SYMBOLS)
@require_POST
def remove_version(request: HttpRequest) -> HttpResponse:
    versions = versions_named(request.POST.get("version", "")).filter(_of_chosen_build(request))
    return _report_removal(request, "version", remove_versions(versions))


def _of_chosen_build(request: HttpRequest) -> Q:
    """A form that names no build means all of them."""
    return Q(build__build_id=storable(request.POST["build"])) if "build" in request.POST else Q()


def _report_removal(request: HttpRequest, field: str, builds: int) -> HttpResponse:
    if builds:
        messages.success(
            request, f"{request.POST.get(field, '')} is taken off {plural(builds, 'build')}."
        )
    else:
        messages.error(request, f"That {field} was taken off already.")
    return redirect("builds")
