"""Finding a request's key, and the DSN that it belongs to."""

import re
from http import HTTPStatus

from django.http import HttpRequest

from crashboard.sentry.discards import Reason
from crashboard.sentry.models import Dsn
from crashboard.sentry.refusals import RefusalError
from ingest.formats.sentry import envelope

# "Sentry sentry_version=7, sentry_key=0123456789abcdef0123456789abcdef, sentry_client=..."
_IN_HEADER = re.compile(r'\bsentry_key\s*=\s*"?(?P<key>[^\s,"]+)')
# "https://0123456789abcdef0123456789abcdef@crashes.example.com/1", perhaps with ":secret"
_IN_DSN = re.compile(r"https?://(?P<key>[^:@/]+)(?::[^@/]*)?@")
# "0123456789abcdef0123456789abcdef"
_KEY = re.compile(r"[0-9a-f]{32}")
#: In SQL, since the ORM would take a fifth of a session's time to build it.
_FIND = "SELECT * FROM sentry_dsn WHERE key = %s"


def in_request(request: HttpRequest) -> str:
    for header in ("HTTP_X_SENTRY_AUTH", "HTTP_AUTHORIZATION"):
        if match := _IN_HEADER.search(request.META.get(header, "")):
            return match["key"]
    return request.GET.get("sentry_key", "")


def in_envelope(start: bytes) -> str:
    """An envelope that passed through an app's own server has its DSN only in its header."""
    try:
        dsn = envelope.read_headers(start).get("dsn")
    except envelope.EnvelopeError:
        return ""
    match = _IN_DSN.match(dsn) if isinstance(dsn, str) else None
    return match["key"] if match else ""


def authenticate(key: str, project_id: int) -> Dsn:
    if not key:
        raise RefusalError(
            HTTPStatus.UNAUTHORIZED,
            Reason.WRONG_KEY,
            "The request has no key. Send the DSN's key as sentry_key, "
            "in the header X-Sentry-Auth or in the query.",
        )
    found = list(Dsn.objects.raw(_FIND, [key])) if _KEY.fullmatch(key) else []
    if not found or found[0].project_id != project_id:
        raise unknown_key()
    dsn: Dsn = found[0]
    if dsn.revoked_at:
        detail = "This DSN was revoked. The project's set-up page shows the current one."
        raise RefusalError(HTTPStatus.FORBIDDEN, Reason.REVOKED_KEY, detail)
    return dsn


def unknown_key() -> RefusalError:
    detail = "No project has this key and id. Copy the DSN from the project's set-up page."
    return RefusalError(HTTPStatus.FORBIDDEN, Reason.WRONG_KEY, detail)
