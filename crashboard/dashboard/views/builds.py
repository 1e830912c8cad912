from collections.abc import Iterator
from functools import partial
from http import HTTPStatus
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase, UnreadablePostError
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard.presenters.missing_builds import explain
from crashboard.web import body_limits, passes
from crashboard.web.downloads import attachment
from ingest.models import Project
from ingest.traces.missing_builds import missing_builds
from ingest.traces.outdated import is_up_to_date
from ingest.uploads.metadata import clean_text
from symbols.base import jobs
from symbols.base.commit_ids import CommitError, clean_commit, is_listed
from symbols.base.errors import EmptyError, OutageError, TooLargeError
from symbols.base.text import storable
from symbols.builds.commits import add_commit, commits_named
from symbols.builds.delete import delete_build
from symbols.builds.receive import receive_build
from symbols.builds.search import search_builds
from symbols.builds.versions import remove_versions, versions_named
from symbols.models import Build, BuildFile, BuildUpload, SourceSet
from symbols.sources.delete import delete_sources

PER_PAGE = 50
RECENT_UPLOADS = 10
#: Long enough for a report's line with a path and an id.
MAX_QUERY = 600
CHUNK = 1024 * 1024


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
@require_POST
def receive(request: HttpRequest) -> HttpResponse:
    """Take one file as the request's body, so that it streams straight to the storage."""
    passes.limit_body(request, body_limits.build())
    try:
        app_version = clean_text("The app version", request.GET.get("app_version", ""))
        commit = clean_commit(request.GET.get("commit", ""))
        name = request.GET.get("name", "")
        upload = receive_build(_body(request), name, app_version, commit=commit)
    except ValidationError as error:
        return _refusal(error.messages[0], HTTPStatus.BAD_REQUEST)
    except (CommitError, EmptyError, UnreadablePostError) as error:
        return _refusal(str(error), HTTPStatus.BAD_REQUEST)
    except TooLargeError as error:
        return _refusal(str(error), HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    except OutageError as error:
        return _refusal(str(error), HTTPStatus.SERVICE_UNAVAILABLE)
    return render(request, "builds/upload.html", {"upload": upload}, status=HTTPStatus.ACCEPTED)


@requires(Scope.READ)
@require_safe
def outcome(request: HttpRequest, pk: UUID) -> HttpResponse:
    upload = get_object_or_404(BuildUpload, pk=pk)
    response = render(request, "builds/upload.html", {"upload": upload, "is_open": True})
    has_stored = upload.builds or upload.sources
    return trigger_client_event(response, "builds-stored") if has_stored else response


@requires(Scope.SYMBOLS)
@require_POST
def retry(request: HttpRequest, pk: UUID) -> HttpResponse:
    jobs.requeue(BuildUpload.objects.filter(pk=pk, status=BuildUpload.Status.FAILED))
    return redirect("build-upload", pk)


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


@requires(Scope.SYMBOLS)
@require_POST
def remove_version(request: HttpRequest) -> HttpResponse:
    """Take an app version off one build or, if none is named, off all."""
    version = request.POST.get("version", "")
    versions = versions_named(version)
    if "build" in request.POST:
        versions = versions.filter(build__build_id=storable(request.POST["build"]))
    if count := remove_versions(versions):
        messages.success(request, f"{version} is taken off {count} build{pluralize(count)}.")
    else:
        messages.error(request, "That version was taken off already.")
    return redirect("builds")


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
    """Take a commit off one build or, if none is named, off all."""
    commit = request.POST.get("commit", "")
    commits = commits_named(commit)
    if "build" in request.POST:
        commits = commits.filter(build__build_id=storable(request.POST["build"]))
    if count := commits.values("build").distinct().count():
        commits.delete()
        messages.success(request, f"{commit} is taken off {count} build{pluralize(count)}.")
    else:
        messages.error(request, "That commit was taken off already.")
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


def _body(request: HttpRequest) -> Iterator[bytes]:
    size = 0
    for chunk in iter(partial(request.read, CHUNK), b""):
        size += len(chunk)
        yield chunk
    # To Django, a cancelled upload is a body that ends early.
    if size < int(request.headers.get("Content-Length") or 0):
        raise UnreadablePostError("The upload broke off. Send the file again.")


def _refusal(text: str, status: HTTPStatus) -> HttpResponse:
    return HttpResponse(text, content_type="text/plain; charset=utf-8", status=status)
