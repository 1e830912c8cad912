"""Every error as {"detail": ...}, with its status."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig
from django.core.exceptions import ValidationError as ModelValidationError
from rest_framework import exceptions, serializers, status, views
from rest_framework.response import Response

from crashboard.releases.report import NoReleaseError, SameReleaseError
from crashboard.search.context import SearchError
from crashboard.web import body_limits
from ingest.issues.triage import TriageError
from ingest.issues.variants.splitting import ChoiceError
from symbols.base.errors import EmptyError, TooLargeError
from symbols.base.text import storable

_STATUSES: dict[type[Exception], int] = {
    ChoiceError: status.HTTP_400_BAD_REQUEST,
    EmptyError: status.HTTP_400_BAD_REQUEST,
    SearchError: status.HTTP_400_BAD_REQUEST,
    SameReleaseError: status.HTTP_400_BAD_REQUEST,
    NoReleaseError: status.HTTP_404_NOT_FOUND,
    TriageError: status.HTTP_409_CONFLICT,
    TooLargeError: status.HTTP_413_REQUEST_ENTITY_TOO_LARGE,
}


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RequestDataTooBig):
        error = TooLargeError(body_limits.form().refusal)
    if code := _STATUSES.get(type(error)):
        return Response({"detail": str(error)}, code)
    if isinstance(error, ModelValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    elif isinstance(error, ObjectDoesNotExist):
        error = exceptions.NotFound("It was deleted while this request was under way.")
    elif isinstance(error, RecursionError):
        error = exceptions.ParseError("The JSON is nested too deeply.")
    response = views.exception_handler(error, context)
    if response and isinstance(error, exceptions.ValidationError):
        response.data = {"detail": " ".join(_sentences(error.detail))}
    return response


def _sentences(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, value in detail.items():
            # The errors of a list's items are keyed by their positions.
            is_field = isinstance(name, str) and name not in {"non_field_errors", "__all__"}
            yield from _sentences(value, name if is_field else field)
    elif isinstance(detail, list):
        for item in detail:
            yield from _sentences(item, field)
    else:
        yield storable(f"{field}: {detail}" if field else str(detail))
