"""Telling live crashes, which may alert, from imported ones, which never do."""

from datetime import datetime, timedelta

#: A phone reports a crash when the app is next opened.
MAX_DELAY = timedelta(hours=48)
#: `crashboard import` and `crashboard upload` are for files that have been lying around.
MAX_DELAY_IN_BULK = timedelta(hours=1)


def is_live(occurred_at: datetime, received_at: datetime, *, is_bulk: bool) -> bool:
    delay = received_at - occurred_at
    if is_bulk:
        # A crash that states no time is given that of its upload, and may be of any age.
        return timedelta() < delay <= MAX_DELAY_IN_BULK
    return delay <= MAX_DELAY
