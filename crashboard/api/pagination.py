"""Paging by limit and offset."""

from collections.abc import Sequence
from typing import Any

from rest_framework import serializers, views
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param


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
