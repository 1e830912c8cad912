"""Sorting an envelope's items into crashes, sessions and what is not kept."""

from collections import Counter
from dataclasses import dataclass, field

from crashboard.sentry import sessions
from crashboard.sentry.discards import Reason
from ingest.formats.sentry import envelope as framing
from ingest.formats.sentry.envelope import Envelope, Item
from ingest.formats.sentry.kinds import NotKept, kind_of
from ingest.uploads.limits import configured_report_limits

DUMP_TYPES = (framing.MINIDUMP, framing.TOMBSTONE)
CRASHPAD_PARTS = (
    framing.CRASHPAD_EVENT,
    framing.CRASHPAD_ANNOTATIONS,
    *framing.CRASHPAD_BREADCRUMBS,
)
#: An SDK's count of what it dropped itself. The app lost nothing by it.
IGNORED_TYPES = ("client_report",)


@dataclass(slots=True)
class SortedItems:
    #: An envelope for each crash, with only the items that describe it.
    crashes: list[Envelope] = field(default_factory=list)
    sessions: list[Item] = field(default_factory=list)
    discards: Counter[Reason] = field(default_factory=Counter)
    #: An event or a dump came, whether or not it was kept.
    has_event: bool = False

    @property
    def is_unreadable(self) -> bool:
        return not (self.crashes or self.sessions) and set(self.discards) == {Reason.MALFORMED}


def sort(envelope: Envelope) -> SortedItems:
    result = SortedItems()
    events, attachments = [], []
    has_dump = any(map(_is_dump, envelope.items))
    for item in envelope.items:
        if item.type == "event":
            events.append(item)
        elif item.type in sessions.TYPES:
            result.sessions.append(item)
        elif _is_dump(item) or (has_dump and item.filename in CRASHPAD_PARTS):
            attachments.append(item)
        elif item.type == "attachment":
            result.discards[Reason.ATTACHMENT] += 1
        elif item.type not in IGNORED_TYPES:
            result.discards[Reason.OTHER_ITEM] += 1
    result.has_event = bool(events) or has_dump
    _add_crashes(result, events, attachments, envelope.event_id)
    if envelope.lost:
        result.discards[Reason.MALFORMED] += envelope.lost
    return result


def _is_dump(item: Item) -> bool:
    return item.attachment_type in DUMP_TYPES and bool(item.payload)


def _add_crashes(
    result: SortedItems, events: list[Item], attachments: list[Item], event_id: str | None
) -> None:
    """The protocol allows one event. Of several, the first has the attachments and the id."""
    values_left = configured_report_limits().max_parts
    for item in events:
        # Decoded, a JSON value takes far more memory and time than its few bytes.
        values = sum(map(item.payload.count, (b",", b"[", b"{")))
        if values > values_left:
            result.discards[Reason.TOO_LARGE] += 1
            continue
        values_left -= values
        event = framing.json_object(item.payload)
        if event is None:
            result.discards[Reason.MALFORMED] += 1
            continue
        kind = kind_of(event, has_dump=bool(attachments))
        if isinstance(kind, NotKept):
            result.discards[Reason(kind.value)] += 1
        else:
            own_id = event_id or framing.normalise_event_id(event.get("event_id"))
            result.crashes.append(_crash(own_id, [item, *attachments]))
        attachments, event_id = [], None
    if attachments:
        result.crashes.append(_crash(event_id, attachments))


def _crash(event_id: str | None, items: list[Item]) -> Envelope:
    """Leave out the other headers, such as the time of sending, so that a repeat is equal."""
    return Envelope({"event_id": event_id} if event_id else {}, items)
