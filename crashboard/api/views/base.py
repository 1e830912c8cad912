"""What every route shares: JSON, one shape of error, one shape of page."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.core.exceptions import ValidationError as ModelValidationError
from rest_framework import exceptions, generics, serializers, status, views
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import BasePagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from crashboard.api.access import Scopes
from crashboard.search.filters import SearchError
from ingest.issues.triage import TriageError
from symbols.builds.receive import EmptyError, TooLargeError

_STATUSES: dict[type[Exception], int] = {
    EmptyError: status.HTTP_400_BAD_REQUEST,
    SearchError: status.HTTP_400_BAD_REQUEST,
    TriageError: status.HTTP_409_CONFLICT,
    TooLargeError: status.HTTP_413_REQUEST_ENTITY_TOO_LARGE,
}


class AlwaysJson(DefaultContentNegotiation):
    """Ignore Accept and Content-Type: `curl -d` and uploaders inside apps rarely set them."""

    def select_parser(self, request: Request, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(
        self, request: Request, renderers: Any, format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return renderers[0], renderers[0].media_type


class PageQuery(serializers.Serializer[Any]):
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=50)
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)


class Pages(BasePagination):
    """Pages with no total, which would cost a count of every row."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query = view.valid(PageQuery, request.query_params)
        limit, end = query["limit"], query["offset"] + query["limit"]
        rows = list(queryset[query["offset"] : end + 1])
        url = request.build_absolute_uri()
        self.next = replace_query_param(url, "offset", end) if len(rows) > limit else None
        return rows[:limit]

    def get_paginated_response(self, data: Sequence[Any]) -> Response:
        return Response({"results": data, "next": self.next})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "object",
            "required": ["results", "next"],
            "properties": {"results": schema, "next": {"type": "string", "nullable": True}},
        }

    def get_schema_operation_parameters(self, view: views.APIView) -> list[Any]:
        return [
            {
                "name": name,
                "in": "query",
                "schema": {
                    "type": "integer",
                    "minimum": field.min_value,
                    "maximum": field.max_value,
                    "default": field.default,
                },
            }
            for name, field in PageQuery().fields.items()
            if isinstance(field, serializers.IntegerField)
        ]


class View(generics.GenericAPIView[Any]):
    scopes: Scopes
    content_negotiation_class: Any = AlwaysJson
    pagination_class = Pages

    @property
    def allowed_methods(self) -> list[str]:
        return list(self.scopes)

    def valid(self, serializer: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
        checked = serializer(data=data, partial=self.request.method == "PATCH")
        checked.is_valid(raise_exception=True)
        if self.request.method == "PATCH" and data and not checked.validated_data:
            raise exceptions.ParseError(
                f"Nothing to change in {_quotable(', '.join(data))}. "
                f"The fields are: {', '.join(checked.fields)}."
            )
        return dict(checked.validated_data)

    def one(self, instance: Any, status: int = status.HTTP_200_OK) -> Response:
        return Response(self.get_serializer(instance).data, status)

    def page(self, rows: Any) -> Response:
        page = self.paginate_queryset(rows)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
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
            yield from _sentences(value, field if name in {"non_field_errors", "__all__"} else name)
    elif isinstance(detail, list):
        for item in detail:
            yield from _sentences(item, field)
    else:
        yield _quotable(f"{field}: {detail}" if field else str(detail))


def _quotable(text: str) -> str:
    """A message may quote the input, and JSON cannot carry half a surrogate pair."""
    return text.encode(errors="replace").decode()
