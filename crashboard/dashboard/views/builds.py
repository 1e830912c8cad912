"""The stored builds, and those that a project's crashes lack."""

from django.conf import settings
from django.contrib import messages
from django.core.files.storage import default_storage
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard.presenters.missing_builds import explain
from crashboard.web.downloads import attachment
from ingest.models import Project
from ingest.traces.missing_builds import missing_builds
from ingest.traces.outdated import is_up_to_date
from symbols.builds.commits import commits_named
from symbols.builds.delete import delete_build
from symbols.builds.search import search_builds
from symbols.builds.versions import versions_named
from symbols.models import Build, BuildFile, BuildUpload, SourceSet
from symbols.sources.delete import delete_sources

PER_PAGE = 50
RECENT_UPLOADS = 10
#: Long enough for a report's line with a path and an id.
MAX_QUERY = 600


@requires(Scope.READ)
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()[:MAX_QUERY]
    context = {
        "query": query,
        "max_query": MAX_QUERY,
        "page": Paginator(search_builds(query), PER_PAGE).get_page(request.GET.get("page")),
        "searched_version": versions_named(query).first(),
        "searched_commit": commits_named(query).first(),
        "uploads": BuildUpload.objects.all()[:RECENT_UPLOADS],
        "max_bytes": settings.CRASHBOARD_MAX_BUILD_BYTES,
    }
    return render(request, "builds/list.html", context)


@requires(Scope.SYMBOLS)
@require_safe
def download(request: HttpRequest, pk: int) -> HttpResponseBase:
    file = get_object_or_404(BuildFile, pk=pk)
    try:
        return attachment(default_storage.open(str(file.file)), file.name)
    except FileNotFoundError:
        messages.error(request, f"{file.name} is missing from the storage. Upload it again.")
        return redirect("builds")


@requires(Scope.ADMIN)
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    build = get_object_or_404(Build, pk=pk)
    delete_build(build)
    messages.success(request, f"{build.name} ({build.arch}) is deleted.")
    return redirect("builds")


@requires(Scope.ADMIN)
@require_POST
def remove_sources(request: HttpRequest, pk: int) -> HttpResponse:
    build = get_object_or_404(Build, pk=pk)
    delete_sources(SourceSet.objects.of_build(build.build_id))
    messages.success(request, f"The sources of {build.name} ({build.arch}) are removed.")
    return redirect("builds")


@requires(Scope.READ)
@require_safe
def missing(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    # Asked first, so that a page that stops polling has the final list.
    is_settled = is_up_to_date(project)
    everything = missing_builds(project)
    own = [build for build in everything if not build.is_system]
    system = [build for build in everything if build.is_system]
    of_os = request.GET.get("of") == "os"
    page = Paginator(system if of_os else own, PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "project": project,
        "page": page,
        "rows": explain(project, list(page)),
        "is_settled": is_settled,
        "of_os": of_os,
        "own_count": len(own),
        "system_count": len(system),
        "max_bytes": settings.CRASHBOARD_MAX_BUILD_BYTES,
    }
    return render(request, "builds/missing.html", context)
