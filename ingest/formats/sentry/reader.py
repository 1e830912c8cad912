"""Envelopes and bare events. An event and the dump that comes with it are one crash."""

from collections.abc import Iterator
from typing import Any

from ingest.crash import Crash, Kind
from ingest.formats import keywords
from ingest.formats.fields.partial import mark_partial
from ingest.formats.limits import ReportLimits
from ingest.formats.not_a_crash import NoCrashError
from ingest.formats.sentry import attachments, crashpad, envelope
from ingest.formats.sentry.breadcrumbs import log_of
from ingest.formats.sentry.envelope import Envelope, json_object
from ingest.formats.sentry.event import read_event
from ingest.formats.sentry.kinds import NotKept, is_event, kind_of, listed
from ingest.formats.unwrap import Document
from ingest.formats.unwrap.embedded_json import Node

KEYS = ("debug_meta", "contexts")
NO_EVENT = "This Sentry envelope holds no event, minidump or tombstone."


def read_file(data: bytes, limits: ReportLimits) -> Crash | None:
    """Read a file that is one envelope or one event, and nothing else."""
    if not data.startswith(b"{"):
        return None
    if envelope.is_envelope(data):
        return _read_envelope(envelope.split(data), limits)
    if not keywords.count_each(data, ('"event_id"', '"stacktrace"')):
        return None
    event = _decode(data, limits)
    if not is_event(Node(event)):
        return None
    return read_event(Node(event), _kind(event), limits)


def read(document: Document) -> Iterator[Crash]:
    """Read the events in a text, such as a message that quotes one."""
    events = [report for report in document.objects if is_event(report.node)]
    # They are taken away, since an exception and threads also make a report look like Apple's.
    document.objects = [report for report in document.objects if not is_event(report.node)]
    for report in events:
        kind = kind_of(report.node.value)
        if isinstance(kind, NotKept):
            document.refusal = kind.explanation
            continue
        crash = read_event(report.node, kind, ReportLimits(is_brief=document.is_brief))
        if not report.is_whole:
            mark_partial(crash, "The event's JSON is cut off or damaged.")
        yield crash


def _read_envelope(parts: Envelope, limits: ReportLimits) -> Crash:
    item = next((item for item in parts.items if item.type == "event"), None)
    event = _decode(item.payload, limits) if item else None
    event = event or crashpad.event_of(parts.items) or event
    dump, damage = attachments.read_dump(parts.items, limits)
    if dump:
        described = read_event(Node(event), Kind.NATIVE, limits)
        described.log = log_of(Node(event), is_brief=False)  # It is compared with the dump's.
        crash = attachments.combine(described, dump)
    elif damage and not _describes_a_crash(event):
        raise NoCrashError(damage)
    elif not item:
        raise NoCrashError(" ".join([NO_EVENT, *dict.fromkeys(parts.faults)]))
    else:
        crash = read_event(Node(event), _kind(event), limits)
    if damage:
        crash.notes.append(f"An attachment was not read. {damage}")
    crash.identity = parts.event_id or crash.identity
    return crash


def _describes_a_crash(event: object) -> bool:
    """An event that only accompanies a dump does not."""
    has_stacks = any(listed(Node(event)[part]) for part in ("exception", "threads"))
    return has_stacks and isinstance(kind_of(event), Kind)


def _kind(event: object) -> Kind:
    kind = kind_of(event)
    if isinstance(kind, NotKept):
        raise NoCrashError(kind.explanation)
    return kind


def _decode(data: bytes, limits: ReportLimits) -> dict[str, Any] | None:
    if len(data) > limits.max_parts and sum(map(data.count, b"{[,")) > limits.max_parts * 4:
        raise limits.too_many_parts()
    return json_object(data)
