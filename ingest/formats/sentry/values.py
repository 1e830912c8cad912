"""The plain values of an event, which SDKs write in more than one way."""

from datetime import UTC, datetime

from ingest.formats.fields.times import EARLIEST_YEAR, LATEST_YEAR

ADDRESS_SPACE = 1 << 64


def address_of(value: object) -> int | None:
    """Read "0x7f3a10" or a number."""
    if isinstance(value, str):
        try:
            value = int(value, 0)
        except ValueError:
            return None
    return value if type(value) is int and 0 <= value < ADDRESS_SPACE else None


def time_of(value: object) -> datetime | None:
    """Read ISO 8601, which is in UTC unless it says otherwise, or seconds since 1970."""
    try:
        if isinstance(value, str):
            time = datetime.fromisoformat(value)
        elif isinstance(value, int | float):
            time = datetime.fromtimestamp(value, UTC)
        else:
            return None
    except (ValueError, OverflowError, OSError):
        return None
    if not EARLIEST_YEAR <= time.year <= LATEST_YEAR:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
