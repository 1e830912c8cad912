"""Our own middleware, and Django's where the API needs less of it than pages do."""

import re
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.contrib.messages.middleware import MessageMiddleware
from django.http import HttpRequest, HttpResponseBase, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from crashboard.web import body_limits, passes
from crashboard.web.errors import wants_json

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


class HostMiddleware(CommonMiddleware):
    """Django's check of the host, except for SDKs. They get no links, and so may use any name."""

    def process_request(self, request: HttpRequest) -> HttpResponsePermanentRedirect | None:
        if _SDK_PATH.match(request.path_info):
            return None
        return super().process_request(request)


class PageMessagesMiddleware(MessageMiddleware):
    """Only pages show messages, and setting up their storage costs more than other middleware."""

    def process_request(self, request: HttpRequest) -> None:
        if not wants_json(request.path):
            super().process_request(request)


class SignInMiddleware(LoginRequiredMiddleware):
    """Require a session on every page that does not opt out, and let its user send more."""

    def process_request(self, request: HttpRequest) -> None:
        # The CSRF check reads a form before any `process_view` here is called.
        is_form = request.method == "POST" and not wants_json(request.path)
        if is_form and request.user.is_authenticated:
            passes.limit_body(request, body_limits.form())

    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        # Django would load the user first, even for a view that needs none.
        if not getattr(view_func, "login_required", True):
            return None
        return super().process_view(request, view_func, view_args, view_kwargs)

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # htmx would follow a redirect and swap the sign-in page into a fragment.
        if htmx := HtmxDetails(request):
            sign_in = redirect_to_login(htmx.current_url_abs_path or "/")
            return HttpResponseClientRedirect(sign_in.url)
        return super().handle_no_permission(request, view_func)
