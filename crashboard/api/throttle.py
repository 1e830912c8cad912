"""The rate limits on uploads and on looking crashes up."""

import time

from django.conf import settings
from django.core.cache import cache
from rest_framework.exceptions import Throttled
from rest_framework.request import Request

from crashboard.api.access import token_of


def check_upload_rate(request: Request) -> None:
    _check_rate(request, "uploads", "CRASHBOARD_MAX_UPLOADS_PER_MINUTE")


def check_lookup_rate(request: Request) -> None:
    _check_rate(request, "lookups", "CRASHBOARD_MAX_LOOKUPS_PER_MINUTE")


def _check_rate(request: Request, what: str, setting: str) -> None:
    """Refuse a token's requests beyond its allowance for this minute, in this process."""
    limit = getattr(settings, setting)
    minute, second = divmod(int(time.time()), 60)
    key = f"{what}:{token_of(request).digest}:{minute}"
    if (1 if cache.add(key, 1, timeout=120) else cache.incr(key)) > limit:
        detail = f"This token sent more than {limit:,} {what} in a minute ({setting})."
        raise Throttled(60 - second, detail)
