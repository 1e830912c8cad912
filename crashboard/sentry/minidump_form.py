"""Turning what Crashpad and Breakpad post into an envelope."""

import io
import json
from contextlib import suppress

import msgpack
from django.http import HttpRequest

from crashboard.sentry import bodies
from crashboard.sentry.refusals import broken
from crashboard.web.request_body import is_form, read_form
from ingest.formats.sentry import envelope as framing
from ingest.formats.sentry.envelope import Envelope, Item
from symbols.base.units import MB

DUMP_FIELD = "upload_file_minidump"
SIGNATURE = b"MDMP"
#: The field that holds an event as JSON. `curl -F sentry=@event.json` sends it as a file.
EVENT_FIELD = "sentry"
MAX_EVENT_BYTES = MB


def as_envelope(request: HttpRequest, body: bytes) -> Envelope:
    """Take a multipart form, or a body that is the minidump itself."""
    content_type = request.META.get("CONTENT_TYPE", "")
    annotations = {"guid": request.GET["guid"]} if "guid" in request.GET else {}
    if not is_form(content_type):
        return _envelope([_dump(request, body, "minidump.dmp")], annotations)
    with read_form(content_type, io.BytesIO(body).read) as (fields, files):
        if DUMP_FIELD not in files:
            raise broken(
                f"The form has no file `{DUMP_FIELD}`. With curl, use -F {DUMP_FIELD}=@PATH."
            )
        annotations |= {name: str(fields[name]) for name in fields}
        items: list[Item] = []
        for name in files:
            file = files.getlist(name)[0]
            if name == DUMP_FIELD:
                items.insert(0, _dump(request, file.read(), file.name))
            elif name == EVENT_FIELD:
                annotations[name] = file.read(MAX_EVENT_BYTES).decode(errors="replace")
            else:
                items.append(Item.attachment(name, file.read()))
    return _envelope(items, annotations)


def _dump(request: HttpRequest, data: bytes, name: str) -> Item:
    """The file may be gzipped by itself. Whether it is whole is for the worker to find."""
    dump = bodies.decompress(request, data, "")
    if not dump.startswith(SIGNATURE):
        raise broken("The file is not a minidump, which starts with MDMP.")
    return Item.attachment(name, dump, framing.MINIDUMP)


def _envelope(items: list[Item], annotations: dict[str, str]) -> Envelope:
    event_id = _stated_event_id(items, annotations)
    if annotations:
        payload = json.dumps(annotations, sort_keys=True).encode()
        items = [*items, Item.attachment(framing.CRASHPAD_ANNOTATIONS, payload)]
    return Envelope({"event_id": event_id} if event_id else {}, items)


def _stated_event_id(items: list[Item], annotations: dict[str, str]) -> str | None:
    events = [
        {"event_id": annotations.get("sentry[event_id]")},
        framing.json_object(annotations.get(EVENT_FIELD, "").encode()),
    ]
    for item in items:
        if item.filename == framing.CRASHPAD_EVENT and len(item.payload) <= MAX_EVENT_BYTES:
            with suppress(ValueError, TypeError, msgpack.UnpackException):
                events.insert(0, msgpack.unpackb(item.payload, unicode_errors="replace"))
    for event in events:
        stated = event.get("event_id") if isinstance(event, dict) else None
        if event_id := framing.normalise_event_id(stated):
            return event_id
    return None
