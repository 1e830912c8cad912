"""The base class of every route."""

from typing import Any

from rest_framework import exceptions, generics, serializers, status
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.api.access import Scopes
from crashboard.api.pagination import Pages
from crashboard.web import body_limits, passes
from symbols.base.text import storable


class AlwaysJson(DefaultContentNegotiation):
    """Ignore Accept and Content-Type: `curl -d` and uploaders inside apps rarely set them."""

    def select_parser(self, request: Request, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(
        self, request: Request, renderers: Any, format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return renderers[0], renderers[0].media_type


class View(generics.GenericAPIView[Any]):
    scopes: Scopes
    content_negotiation_class: Any = AlwaysJson
    pagination_class = Pages

    @property
    def allowed_methods(self) -> list[str]:
        return list(self.scopes)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        passes.limit_body(request, body_limits.form())

    def valid(self, serializer: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
        checked = serializer(data=data, partial=self.request.method == "PATCH")
        checked.is_valid(raise_exception=True)
        if self.request.method == "PATCH" and data and not checked.validated_data:
            raise exceptions.ParseError(
                f"Nothing to change in {storable(', '.join(data))}. "
                f"The fields are: {', '.join(checked.fields)}."
            )
        return dict(checked.validated_data)

    def one(self, instance: Any, status: int = status.HTTP_200_OK) -> Response:
        return Response(self.get_serializer(instance).data, status)

    def page(self, rows: Any) -> Response:
        page = self.paginate_queryset(rows)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)
