"""What the OpenAPI description needs beyond the views and serializers."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema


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
            for code, meaning in (("4XX", "Refused"), ("503", "Not available; try again later")):
                content = {"application/json": error}
                operation["responses"][code] = {"description": meaning, "content": content}
        return operation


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
