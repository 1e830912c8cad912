"""The event that Crashpad's form describes, in MessagePack parts and in annotations."""

import re
from contextlib import suppress
from itertools import islice
from typing import Any

import msgpack

from ingest.formats.minidump.crashpad import VERSION_NAMES
from ingest.formats.sentry import envelope
from ingest.formats.sentry.envelope import Item, json_object

#: sentry-native keeps far less: two files of at most 100 breadcrumbs, and a scope.
MAX_PART_BYTES = 1 << 20
MAX_VALUES = 1_000

# sentry[release]     sentry[tags][flavor]
NESTED_FIELD = re.compile(r"sentry(?P<path>(?:\[[^\[\]]++\]){1,8}+)")


def event_of(items: list[Item]) -> dict[str, Any]:
    """Return what the parts say, as an event. It is empty if there are none."""
    parts = {item.filename: item.payload[:MAX_PART_BYTES] for item in items}
    annotations = _annotations(parts.get(envelope.CRASHPAD_ANNOTATIONS, b"{}"))
    event = _from_annotations(annotations)
    for scope in _unpack(parts.get(envelope.CRASHPAD_EVENT))[:1]:
        _merge(event, scope)
    breadcrumbs = _as_breadcrumbs(annotations)
    for name in envelope.CRASHPAD_BREADCRUMBS:
        breadcrumbs += _unpack(parts.get(name))
    if breadcrumbs:
        event["breadcrumbs"] = breadcrumbs
    return event


def _annotations(data: bytes) -> dict[str, str]:
    fields = islice((json_object(data) or {}).items(), MAX_VALUES)
    return {name: value for name, value in fields if isinstance(value, str)}


def _as_breadcrumbs(annotations: dict[str, str]) -> list[dict[str, Any]]:
    """The app's own annotations go in the log, as those inside a minidump do."""
    breadcrumbs = []
    for name, value in annotations.items():
        if name != "guid" and not name.startswith("sentry"):
            breadcrumbs.append({"category": "annotation", "message": f"{name}: {value}"})
    return breadcrumbs


def _from_annotations(annotations: dict[str, str]) -> dict[str, Any]:
    event: dict[str, Any] = {}
    for name, value in annotations.items():
        if nested := NESTED_FIELD.fullmatch(name):
            _merge(event, _nest(nested["path"][1:-1].split("]["), value))
        elif name == "sentry":
            _merge(event, json_object(value.encode(errors="replace")) or {})
        elif name == "guid":
            _merge(event, _nest(["contexts", "app", "device_app_hash"], value))
        elif name in VERSION_NAMES:
            _merge(event, _nest(["contexts", "app", "app_version"], value))
    return event


def _nest(path: list[str], value: str) -> dict[str, Any]:
    first, *rest = path
    return {first: _nest(rest, value) if rest else value}


def _merge(event: dict[str, Any], other: dict[str, Any], depth: int = 3) -> None:
    for key, value in other.items():
        if depth and isinstance(value, dict) and isinstance(event.get(key), dict):
            _merge(event[key], value, depth - 1)
        else:
            event[key] = value


def _unpack(data: bytes | None) -> list[dict[str, Any]]:
    """Return a part's maps, up to any damage: the app may have crashed while it wrote one."""
    if not data:
        return []
    unpacker = msgpack.Unpacker(
        unicode_errors="replace", max_buffer_size=len(data), object_pairs_hook=_with_text_keys
    )
    unpacker.feed(data)
    maps = []
    with suppress(ValueError, msgpack.UnpackException):
        for value in islice(unpacker, MAX_VALUES):
            if isinstance(value, dict):
                maps.append(value)
    return maps


def _with_text_keys(pairs: list[tuple[object, Any]]) -> dict[str, Any]:
    return {key: value for key, value in pairs if isinstance(key, str)}
