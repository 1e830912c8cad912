"""Validating the metadata of an upload, and the fields of a correction."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any, cast

from django.core.exceptions import ValidationError
from django.utils.dateparse import parse_datetime

from ingest.facts import MAX_LENGTH, MAX_TAGS, Metadata
from symbols.base.text import first_control

TEXT_FIELDS = ("os_name", "os_version", "os_build", "app_version", "device")


def clean_text(name: str, value: str) -> str:
    value = value.strip()
    if len(value) > MAX_LENGTH:
        raise ValidationError(f"{name} is longer than {MAX_LENGTH} characters.")
    if control := first_control(value):
        raise ValidationError(f"{name} holds a control character (U+{ord(control):04X}).")
    return value


def clean_time(value: str) -> str:
    if moment := read_time(value):
        return moment.isoformat()
    value = " ".join(value.split())
    raise ValidationError(
        f"occurred_at must look like 2026-06-15T15:26:52Z, not {value[:MAX_LENGTH]!r}."
    )


def read_time(value: str, zone: tzinfo = UTC) -> datetime | None:
    """Read ISO 8601, as UTC if it has no zone. It may end in "UTC" or a name that `zone` uses."""
    value = " ".join(value.split())
    start, _, last_word = value.rpartition(" ")
    with suppress(ValueError, OverflowError):
        if last_word.isalpha() and last_word != "Z":
            moment = _in_named_zone(parse_datetime(start), last_word.upper(), zone)
        else:
            # A "+" that was not escaped in a query string arrives as a space.
            moment = parse_datetime(value) or parse_datetime(f"{start}+{last_word}")
        return moment and moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return None


def _in_named_zone(moment: datetime | None, name: str, zone: tzinfo) -> datetime | None:
    """Many zones share names such as IST and CST, so only those of one zone are understood."""
    if moment is None or moment.tzinfo:
        return None
    if name in ("UTC", "GMT"):
        return moment.replace(tzinfo=UTC)
    # The name may be that of the other season.
    for days in (0, 1, -1, 120, -120, 240):
        nearby = (moment + timedelta(days)).replace(tzinfo=zone)
        if (nearby.tzname() or "").upper() == name:
            return moment.replace(tzinfo=timezone(nearby.utcoffset() or timedelta()))
    return None


def clean_tags(tags: Iterable[str]) -> dict[str, str]:
    """Read `key:value` texts. One with no value, such as `user:` before a sign-in, is left out."""
    cleaned = {}
    for tag in filter(str.strip, tags):
        key, colon, value = tag.partition(":")
        if colon and not value.strip():
            continue
        if not colon or not key.strip():
            raise ValidationError(f"A tag must look like key:value, not {tag[:MAX_LENGTH]!r}.")
        cleaned[clean_text("A tag", key)] = clean_text("A tag", value)
    if len(cleaned) > MAX_TAGS:
        raise ValidationError(f"A crash takes at most {MAX_TAGS} tags.")
    return cleaned


def clean_metadata(fields: Mapping[str, Any], tags: Iterable[str] = ()) -> Metadata:
    """Validate a sender's fields, leaving out the empty ones."""
    metadata: dict[str, Any] = {
        name: clean_text(name, fields.get(name, "")) for name in (*TEXT_FIELDS, "install")
    }
    metadata["tags"] = clean_tags(tags)
    if moment := fields.get("occurred_at", "").strip():
        metadata["occurred_at"] = clean_time(moment)
    return cast(Metadata, {name: value for name, value in metadata.items() if value})
