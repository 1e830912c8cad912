from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from crashboard.web.errors import wants_json
from crashboard.web.middleware import Handler


def user_timezone(get_response: Handler) -> Handler:
    """Show a page's times in the zone of its reader. The API reads no session, and gives UTC."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if wants_json(request.path):
            return get_response(request)
        with timezone.override(getattr(request.user, "timezone", None)):
            return get_response(request)

    return middleware
