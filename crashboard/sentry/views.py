"""The routes to which Sentry's SDKs, Crashpad and Breakpad send."""

import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, wraps
from http import HTTPStatus

from django import db
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import ParseError

from crashboard.sentry import discards, keys, minidump_form, sorting
from crashboard.sentry.bodies import Body
from crashboard.sentry.delivery import Delivery, commit
from crashboard.sentry.rate_limits import Window
from crashboard.sentry.refusals import RefusalError, broken
from crashboard.web import passes
from ingest.crash import Addressing, Crash
from ingest.facts import Metadata, facts_of
from ingest.formats.sentry import envelope as framing
from ingest.models import Project
from symbols.base import deadline
from symbols.base.errors import OutageError
from symbols.base.text import printable

View = Callable[[HttpRequest, int, Metadata], HttpResponse]

#: Never "error", "default", "attachment" or "session", for which an SDK would drop crashes.
UNWANTED_CATEGORIES = (
    *("transaction", "span", "profile", "profile_chunk", "profile_chunk_ui", "replay"),
    *("log_item", "trace_metric", "monitor", "feedback"),
)
HEADERS = {
    # On a 429 too. Without it an SDK would drop everything for a while, its next crash included.
    "X-Sentry-Rate-Limits": f"86400:{';'.join(UNWANTED_CATEGORIES)}:organization",
    # For SDKs in a web view. The key is public, and no cookie is read.
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": "X-Sentry-Rate-Limits, X-Sentry-Error, Retry-After",
}
#: Anyone can cause a refusal, so a flood of them must not become a flood of writes.
COUNTED_REFUSALS_PER_MINUTE = 600
_counted_refusals = Window(60)


def sdk_route(view: View) -> Callable[..., HttpResponse]:
    """Take only POST, answer refusals by name, and add the headers that SDKs act on."""

    @login_not_required
    @csrf_exempt
    @wraps(view)
    def route(request: HttpRequest, project_id: int, os: str = "") -> HttpResponse:
        if request.method != "POST":
            detail = {"detail": "This route takes only POST."}
            return JsonResponse(detail, status=405, headers={"Allow": "POST"})
        try:
            response = view(request, project_id, _read_os(os))
        except RefusalError as refusal:
            response = _refuse(project_id, refusal)
        except (framing.EnvelopeError, ParseError) as error:
            response = _refuse(project_id, broken(str(error)))
        except (Project.DoesNotExist, db.IntegrityError):  # It was deleted meanwhile.
            response = _refuse(project_id, keys.unknown_key())
        for name, value in HEADERS.items():
            response[name] = value
        return response

    return route


@sdk_route
def envelope(request: HttpRequest, project_id: int, os: Metadata) -> HttpResponse:
    body = Body(request)
    key = keys.in_request(request) or keys.in_envelope(body.plain_start(framing.MAX_HEADER_BYTES))
    sender = keys.authenticate(key, project_id)
    sent = framing.split(body.plain())
    contents = sorting.sort(sent)
    _check_readable(sent, contents)
    if len(contents.crashes) > 1:
        passes.count_as_large(request)
    receipt = commit(Delivery(sender, os, body.as_sent, sent.headers.get("sent_at")), contents)
    if receipt.refusal:
        return _error_response(receipt.refusal)
    event_id = receipt.crash_id or sent.event_id
    return JsonResponse({"id": event_id} if event_id else {})


@sdk_route
def minidump(request: HttpRequest, project_id: int, os: Metadata) -> HttpResponse:
    sender = keys.authenticate(keys.in_request(request), project_id)
    contents = sorting.sort(minidump_form.as_envelope(request, Body(request).plain()))
    receipt = commit(Delivery(sender, os), contents)
    if receipt.refusal:
        return _error_response(receipt.refusal)
    # Crashpad and Breakpad keep the whole answer as the report's id.
    return HttpResponse(str(uuid.UUID(receipt.crash_id)), content_type="text/plain")


def _check_readable(sent: framing.Envelope, contents: sorting.SortedItems) -> None:
    if not sent.items and sent.headers.keys() & {"platform", "exception"}:
        raise broken('This is a bare event. Put the lines {} and {"type":"event"} before it.')
    if contents.is_unreadable:
        raise broken(sent.faults[0] if sent.faults else "The event is cut off, or is no JSON.")


@lru_cache(maxsize=512)
def _read_os(text: str) -> Metadata:
    """Spell "android-14.0" as crashes are. A text that names no version is no reason to refuse."""
    name, _, version = printable(text).partition("-")
    stated = Metadata(os_name=name, os_version=version)
    facts = facts_of(Crash("", Addressing.LOADED), stated, apple_platform="")
    if not facts.os_name or not facts.os_version:
        return {}
    return Metadata(os_name=facts.os_name, os_version=facts.os_version)


def _refuse(project_id: int, refusal: RefusalError) -> HttpResponse:
    """Count a refusal if that can be done soon, and answer with it."""
    with suppress(db.Error, OutageError), deadline.until(time.monotonic()):
        exists = Project.objects.filter(pk=project_id).exists()
        if exists and _counted_refusals.take(str(project_id), 1, COUNTED_REFUSALS_PER_MINUTE):
            discards.record(project_id, Counter([refusal.reason]))
    return _error_response(refusal)


def _error_response(refusal: RefusalError) -> HttpResponse:
    # SDKs log this header, and few of them log the body.
    headers = {"X-Sentry-Error": printable(str(refusal)).encode("ascii", "replace").decode()[:300]}
    if refusal.retry_after:
        headers["Retry-After"] = str(refusal.retry_after)
    if refusal.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Sentry"
    return JsonResponse({"detail": str(refusal)}, status=refusal.status, headers=headers)
