"""The rate limit on uploads."""

import time

from django.conf import settings
from django.core.cache import cache
from rest_framework.exceptions import Throttled
from rest_framework.request import Request

from crashboard.api.access import token_of


def check_upload_rate(request: Request) -> None:
    """Refuse a token's uploads beyond its allowance for this minute, in this process."""
    limit = settings.CRASHBOARD_MAX_UPLOADS_PER_MINUTE
    minute, second = divmod(int(time.time()), 60)
    key = f"uploads:{token_of(request).digest}:{minute}"
    if (1 if cache.add(key, 1, timeout=120) else cache.incr(key)) > limit:
        raise Throttled(
            60 - second,
            f"This token sent more than {limit:,} uploads in a minute "
            "(CRASHBOARD_MAX_UPLOADS_PER_MINUTE).",
        )
