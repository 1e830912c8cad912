"""The event that Crashpad's form describes, in MessagePack parts and in annotations."""

import re
from contextlib import suppress
from itertools import islice
from typing import Any

import msgpack

from ingest.formats.sentry import envelope
from ingest.formats.sentry.envelope import Item, json_object

#: sentry-native keeps far less: two files of at most 100 breadcrumbs, and a scope.
MAX_PART_BYTES = 1 << 20
MAX_VALUES = 1_000
#: Breakpad's and Electron's own names for the app's version.
VERSION_FIELDS = ("ver", "_version")

# sentry[release]     sentry[tags][flavor]
NESTED_FIELD = re.compile(r"sentry(?P<path>(?:\[[^\[\]]++\]){1,8}+)")


def event_of(items: list[Item]) -> dict[str, Any]:
    """Return what the parts say, as an event. It is empty if there are none."""
    parts = {item.filename: item.payload[:MAX_PART_BYTES] for item in items}
    event = _from_annotations(json_object(parts.get(envelope.CRASHPAD_ANNOTATIONS, b"{}")) or {})
    for scope in _unpack(parts.get(envelope.CRASHPAD_EVENT))[:1]:
        _merge(event, scope)
    breadcrumbs = []
    for name in envelope.CRASHPAD_BREADCRUMBS:
        breadcrumbs += _unpack(parts.get(name))
    if breadcrumbs:
        event["breadcrumbs"] = breadcrumbs
    return event


def _from_annotations(fields: dict[str, Any]) -> dict[str, Any]:
    """Fields under `sentry` are parts of an event, and the others become its tags."""
    event: dict[str, Any] = {}
    for name, value in islice(fields.items(), MAX_VALUES):
        if not isinstance(value, str):
            continue
        if nested := NESTED_FIELD.fullmatch(name):
            _merge(event, _nest(nested["path"][1:-1].split("]["), value))
        elif name == "sentry":
            _merge(event, json_object(value.encode(errors="replace")) or {})
        elif name == "guid":
            _merge(event, _nest(["contexts", "app", "device_app_hash"], value))
        elif name in VERSION_FIELDS:
            _merge(event, _nest(["contexts", "app", "app_version"], value))
        else:
            _merge(event, _nest(["tags", name], value))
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
