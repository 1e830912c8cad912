"""Finding a request's key, and the DSN that it belongs to."""

import re
from datetime import timedelta
from http import HTTPStatus
from typing import NamedTuple

from django.db import connection
from django.http import HttpRequest
from django.utils import timezone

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
#: In SQL, since the ORM would take a quarter of a session's time.
_FIND = """
    SELECT key, id, project_id, revoked_at IS NOT NULL, last_used_at > %s,
    first_event_at IS NOT NULL, first_session_at IS NOT NULL FROM sentry_dsn WHERE key = %s"""


class Sender(NamedTuple):
    """What a request needs to know of its `Dsn`."""

    key: str
    dsn_id: int
    project_id: int
    is_revoked: bool
    was_used_this_hour: bool
    has_sent_event: bool
    has_sent_session: bool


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


def authenticate(key: str, project_id: int) -> Sender:
    if not key:
        raise RefusalError(
            HTTPStatus.UNAUTHORIZED,
            Reason.WRONG_KEY,
            "The request has no key. Send the DSN's key as sentry_key, "
            "in the header X-Sentry-Auth or in the query.",
        )
    sender = _find(key) if _KEY.fullmatch(key) else None
    if not sender or sender.project_id != project_id:
        raise unknown_key()
    if sender.is_revoked:
        detail = "This DSN was revoked. The project's set-up page shows the current one."
        raise RefusalError(HTTPStatus.FORBIDDEN, Reason.REVOKED_KEY, detail)
    return sender


def note_use(sender: Sender, *, event: bool, session: bool) -> None:
    """Note that a DSN brought something. Most calls have nothing new to write."""
    news = []
    if not sender.was_used_this_hour:
        news.append("last_used_at")
    if event and not sender.has_sent_event:
        news.append("first_event_at")
    if session and not sender.has_sent_session:
        news.append("first_session_at")
    if news:
        Dsn.objects.filter(pk=sender.dsn_id).update(**dict.fromkeys(news, timezone.now()))


def unknown_key() -> RefusalError:
    detail = "No project has this key and id. Copy the DSN from the project's set-up page."
    return RefusalError(HTTPStatus.FORBIDDEN, Reason.WRONG_KEY, detail)


def _find(key: str) -> Sender | None:
    with connection.cursor() as cursor:
        an_hour_ago = cursor.db.ops.adapt_datetimefield_value(timezone.now() - timedelta(hours=1))
        cursor.execute(_FIND, [an_hour_ago, key])
        row = cursor.fetchone()
    return Sender(*row) if row else None
