"""Uploading a file of builds from its page, and following what becomes of it."""

from collections.abc import Iterator
from functools import partial
from http import HTTPStatus
from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.web import body_limits, passes
from ingest.uploads.metadata import clean_text
from symbols.base import jobs
from symbols.base.commit_ids import CommitError, clean_commit
from symbols.base.errors import EmptyError, OutageError, TooLargeError
from symbols.base.units import MB
from symbols.builds.receive import receive_build
from symbols.models import BuildUpload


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


def _body(request: HttpRequest) -> Iterator[bytes]:
    size = 0
    for chunk in iter(partial(request.read, MB), b""):
        size += len(chunk)
        yield chunk
    # To Django, a cancelled upload is a body that ends early.
    if size < int(request.headers.get("Content-Length") or 0):
        raise UnreadablePostError("The upload broke off. Send the file again.")


def _refusal(text: str, status: HTTPStatus) -> HttpResponse:
    return HttpResponse(text, content_type="text/plain; charset=utf-8", status=status)
