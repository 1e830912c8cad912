from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from crashboard.web.middleware import Handler


def user_timezone(get_response: Handler) -> Handler:
    """Show a page's times in the zone of its reader."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        with timezone.override(getattr(request.user, "timezone", None)):
            return get_response(request)

    return middleware
