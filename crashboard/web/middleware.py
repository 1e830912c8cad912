"""The content security policy, the API's shortcut, and the sign-in requirement."""

import re
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.urls import resolve
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from crashboard.web import body_limits, passes

Handler = Callable[[HttpRequest], HttpResponseBase]

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
# "/api/7/envelope/", "/os/Android-14/api/7/minidump/"
_SDK_PATH = re.compile(r"(?:/os/[^/]+)?/api/\d+/(?:envelope|minidump)/?$")


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def api_shortcut(get_response: Handler) -> Handler:
    """Take API requests straight to their view.

    The middleware below this one serves files and sessions. The API has neither, and passing
    through would cost an upload a fifth of its time.
    """

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith("/api/v1/"):
            # Refuses a host that is not allowed. SDKs get no links, and so may use any name.
            request.get_host()
        elif not _SDK_PATH.match(request.path_info):
            return get_response(request)
        match = request.resolver_match = resolve(request.path_info)
        response: HttpResponseBase = match.func(request, **match.kwargs)
        if isinstance(response, SimpleTemplateResponse):
            response["Content-Length"] = len(response.render().content)
        return response

    return middleware


class SignInMiddleware(LoginRequiredMiddleware):
    """Require a session on every page that does not opt out, and let its user send more."""

    def process_request(self, request: HttpRequest) -> None:
        # The CSRF check reads a form before any `process_view` here is called.
        if request.method == "POST" and request.user.is_authenticated:
            passes.limit_body(request, body_limits.form())

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # htmx would follow a redirect and swap the sign-in page into a fragment.
        if htmx := HtmxDetails(request):
            sign_in = redirect_to_login(htmx.current_url_abs_path or "/")
            return HttpResponseClientRedirect(sign_in.url)
        return super().handle_no_permission(request, view_func)
