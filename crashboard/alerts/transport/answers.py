"""What a receiver's HTTP answer means."""

import json
import math
from datetime import UTC, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import responses

from django.utils import timezone

from crashboard.alerts.transport.outcome import Outcome, Result

MAX_RETRY_AFTER = timedelta(hours=24)
#: These object to the message itself. Any other error may pass, as a 404 does after a deployment.
_REFUSALS = {
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
    HTTPStatus.UNPROCESSABLE_ENTITY,
}


def outcome(status: int, retry_after: str, body: bytes) -> Outcome:
    """Judge by the status. The receiver's own words are left out: they often quote the URL."""
    answered = f"The receiver answered {status} {responses.get(status, '')}".rstrip()
    if 200 <= status < 300:
        return Outcome(Result.SENT)
    if 300 <= status < 400:
        return Outcome(Result.NOT_NOW, f"{answered}. Redirects are not followed.")
    if status == HTTPStatus.GONE:
        return Outcome(Result.GONE, f"{answered}.")
    if status in _REFUSALS:
        return Outcome(Result.REFUSED, f"{answered}.")
    seconds = max(_header_seconds(retry_after), _discord_seconds(body))
    pause = timedelta(seconds=min(seconds, MAX_RETRY_AFTER.total_seconds()))
    return Outcome(Result.NOT_NOW, f"{answered}.", pause)


def _header_seconds(header: str) -> float:
    """Read "120" or "Wed, 21 Oct 2026 07:28:00 GMT"."""
    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return _seconds(header)
    return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - timezone.now()).total_seconds())


def _discord_seconds(body: bytes) -> float:
    """Read {"retry_after": 1.5}."""
    try:
        return _seconds(str(json.loads(body)["retry_after"]))
    except (ValueError, LookupError, TypeError, RecursionError):
        return 0


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        return 0
    return 0 if math.isnan(seconds) else max(0, seconds)
