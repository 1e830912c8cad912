"""What the OpenAPI description needs beyond the views and serializers."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse

SHARED_ERRORS = {
    "4XX": (
        "Refused, and `detail` says why. 400: bad input. 401: no valid token. 403: the token lacks "
        "the scope. 404: not found. 409: it conflicts with what is stored. 413: too large. "
        "429: too many requests."
    ),
    "503": "The server is busy, or its database or storage is down. Try again later.",
}


class Schema(AutoSchema):
    """Adds each route's scopes and the errors that all routes share."""

    view: Any

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        from crashboard.api.serializers.resources import (
            ErrorSerializer,  # It needs this class to load.
        )

        if operation := super().get_operation(*args, **kwargs):
            scopes = " or ".join(f"`{scope}`" for scope in self.view.scopes[self.method])
            operation["description"] = f"{operation.get('description', '')}\n\nScope: {scopes}."
            error = {"schema": self.resolve_serializer(ErrorSerializer, "response").ref}
            for code, meaning in SHARED_ERRORS.items():
                content = {"application/json": error}
                operation["responses"][code] = {"description": meaning, "content": content}
        return operation

    def _is_list_view(self, serializer: Any = None) -> bool:
        """Know a list inside `OpenApiResponse` too, or it loses its name, paging and filters."""
        answer = self.get_response_serializers() if serializer is None else serializer
        if isinstance(answer, dict):
            answer = answer.get(200, answer)
        if isinstance(answer, OpenApiResponse):
            serializer = answer.response
        return super()._is_list_view(serializer)


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "crashboard.api.access.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def file_body(**fields: Any) -> dict[str, Any]:
    """Describe a request that is a file, or a form with the field `file`."""
    file = {"type": "string", "format": "binary"}
    form = {"type": "object", "required": ["file"], "properties": {"file": file, **fields}}
    return {"application/octet-stream": file, "multipart/form-data": form}
