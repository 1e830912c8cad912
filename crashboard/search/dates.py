"""The values of `since:` and `until:`. Days are UTC, and both ends of a range belong to it."""

import re
from datetime import date, timedelta

from crashboard.search.context import SearchError
from crashboard.stats.trends import today
from ingest.facts import EARLIEST

# "7d"
_DAYS = re.compile(r"(?P<days>[1-9][0-9]{0,3})d", re.IGNORECASE)
_DAYS_AGO = {"today": 0, "yesterday": 1}


def first_day(value: str) -> date:
    """As in a chart, "7d" is the last 7 days, of which today is one."""
    if match := _DAYS.fullmatch(value):
        return today() - timedelta(int(match["days"]) - 1)
    return _day("since", value)


def last_day(value: str) -> date:
    """Here "7d" is 7 days ago, so the range ends where that of `first_day` begins."""
    if match := _DAYS.fullmatch(value):
        return today() - timedelta(int(match["days"]))
    return _day("until", value)


def described(since: date | None, until: date | None) -> str:
    days = [("", since)] if since == until else [("from ", since), ("until ", until)]
    words = [f"{word}{day.day} {day:%b %Y}" for word, day in days if day]
    return f"{' '.join(words)} (UTC)" if words else ""


def _day(key: str, value: str) -> date:
    if value.lower() in _DAYS_AGO:
        return today() - timedelta(_DAYS_AGO[value.lower()])
    try:
        day = date.fromisoformat(value)
    except ValueError:
        raise SearchError(
            f"{key}: takes a day such as {today()}, today, yesterday, or a number of days "
            f"such as 7d; not “{value}”."
        ) from None
    if day < EARLIEST.date():
        raise SearchError(f"{key}: takes no day before {EARLIEST.date()}.")
    return day
