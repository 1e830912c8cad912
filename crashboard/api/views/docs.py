from typing import Any

from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework.request import Request

from crashboard.web.middleware import POLICY


class DocsView(SpectacularSwaggerSplitView):
    url_name = "api:schema"
    template_name = "api/reference.html"

    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> Any:
        response = super().get(request, *args, **kwargs)  # type: ignore[no-untyped-call]
        # Swagger UI sets styles inline. Scripts stay restricted.
        inline = POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")
        response["Content-Security-Policy"] = inline
        return response
