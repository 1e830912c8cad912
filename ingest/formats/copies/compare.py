"""Comparing the fields and times of two reports."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from ingest.crash import Crash
from ingest.formats.fields.times import LEAP_YEAR

#: Dumping a large process takes seconds.
SAME_MOMENT = timedelta(seconds=60)


def differ(first: Crash, second: Crash, fields: Iterable[str]) -> bool:
    """Tell whether both reports state one of these fields, and disagree on it."""
    for name in fields:
        ours, theirs = getattr(first, name), getattr(second, name)
        if ours is not None and theirs is not None and ours != theirs:
            return True
    return False


def are_close(first: datetime, second: datetime) -> bool:
    """Compare two times, of which a log's may lack the year or be in another zone."""
    if not (first.tzinfo and second.tzinfo and first.year == second.year):
        first = first.replace(year=LEAP_YEAR, tzinfo=None)
        second = second.replace(year=LEAP_YEAR, tzinfo=None)
    return abs(first - second) <= SAME_MOMENT
