"""Error responses: JSON for the API, a page for people."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from ingest.compression import UnreadableError
from symbols.base.outages import is_outage

RETRY_AFTER = {"Retry-After": "5"}
OUTAGE = "The database or the storage is down or full. Try again soon."
FAILURE = "Crashboard failed; its log has the cause."


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if wants_json(request.path):
        return JsonResponse({"detail": f"The request was refused: {exception}"}, status=400)
    return defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if wants_json(request.path):
        hint = "" if request.path.endswith("/") else " Routes end with a slash."
        detail = f"There is no such route: /api/docs/ lists them.{hint}"
        return JsonResponse({"detail": detail}, status=404)
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if isinstance(error, UnreadableError):
        return _unreadable_upload(request, error)
    if error and is_outage(error):
        if wants_json(request.path):
            return JsonResponse({"detail": OUTAGE}, status=503, headers=RETRY_AFTER)
        page = render_to_string("503.html", {"detail": OUTAGE})
        return HttpResponse(page, status=503, headers=RETRY_AFTER)
    if wants_json(request.path):
        return JsonResponse({"detail": FAILURE}, status=500)
    return defaults.server_error(request)


def _unreadable_upload(request: HttpRequest, error: UnreadableError) -> HttpResponse:
    status, headers = (503, RETRY_AFTER) if is_outage(error) else (410, {})
    if wants_json(request.path):
        return JsonResponse({"detail": str(error)}, status=status, headers=headers)
    page = render_to_string("uploads/unreadable.html", {"detail": str(error)})
    return HttpResponse(page, status=status, headers=headers)


def wants_json(path: str) -> bool:
    return path.startswith(("/api/", "/os/"))
