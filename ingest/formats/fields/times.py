"""The times that reports and logs print."""

import re
from datetime import UTC, datetime, timedelta, timezone

from ingest.crash import Crash

#: Stands in where a log gives no year, and has a 29 February.
LEAP_YEAR = 2000
#: A clock that reads earlier was never set; seconds that do are counted from boot.
EARLIEST_YEAR, LATEST_YEAR = 2000, 9000
#: Dumping a large process takes seconds.
SAME_MOMENT = timedelta(seconds=60)
#: Time zones differ by multiples of this.
ZONE_STEP = timedelta(minutes=15)

# 2026-06-15 15:26:52.448627331-0400     06-15 15:26:52.592     2024/12/19 16:11:57.341
TIME = re.compile(
    r"(?:(?P<year>\d{4})[-/])?(?P<month>\d\d?)[-/](?P<day>\d\d?)[ T\t]"
    r"(?P<hour>\d\d?):(?P<minute>\d\d):(?P<second>\d\d)(?:[.,:](?P<fraction>\d{1,9}))?"
    r" ?(?:(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d))?)"
)
# 1781551612.592
EPOCH = re.compile(r"\d{9,10}\.\d{1,9}")
# Tue Mar 05 2024 10:11:12 GMT+0100 (Central European Standard Time)
BROWSER_FORMAT = "%a %b %d %Y %H:%M:%S GMT%z"


def set_time(crash: Crash, text: str | None) -> None:
    """Take the time of a crash from `text`, if it holds a usable one."""
    time = parse_time(text, LEAP_YEAR)
    if text and time and EARLIEST_YEAR <= time.year <= LATEST_YEAR:
        match = TIME.match(text)
        crash.occurred_at = time
        crash.year_is_known = not match or bool(match["year"])


def parse_time(text: str | None, year: int) -> datetime | None:
    """Return the time that `text` starts with, in `year` unless it names its own."""
    if not text:
        return None
    match = TIME.match(text)
    try:
        return _from_fields(match, year) if match else _from_other_form(text)
    except ValueError:
        return None


def _from_fields(match: re.Match[str], year: int) -> datetime:
    zone = UTC if match["utc"] else None
    if sign := match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"]))
        zone = timezone(-offset if sign == "-" else offset)
    month, day, hour, minute, second = map(
        int, match.group("month", "day", "hour", "minute", "second")
    )
    microsecond = int((match["fraction"] or "")[:6].ljust(6, "0"))
    year = int(match["year"] or year)
    return datetime(year, month, day, hour, minute, second, microsecond, tzinfo=zone)


def _from_other_form(text: str) -> datetime:
    if EPOCH.fullmatch(text):
        return datetime.fromtimestamp(float(text), UTC)
    return datetime.strptime(text.partition(" (")[0], BROWSER_FORMAT)  # noqa: DTZ007


def are_close(first: datetime, second: datetime) -> bool:
    """Compare two times, of which a log's may lack the year or be in another zone."""
    if not (first.tzinfo and second.tzinfo and first.year == second.year):
        first = first.replace(year=LEAP_YEAR, tzinfo=None)
        second = second.replace(year=LEAP_YEAR, tzinfo=None)
    return abs(first - second) <= SAME_MOMENT


def are_close_in_some_zone(first: datetime, second: datetime) -> bool:
    """Tell whether two clocks may show one moment, if nothing is known of their dates or zones."""
    apart = timedelta(minutes=first.minute - second.minute, seconds=first.second - second.second)
    return (apart + SAME_MOMENT) % ZONE_STEP <= 2 * SAME_MOMENT
