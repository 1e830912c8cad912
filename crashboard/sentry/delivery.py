"""Committing what an envelope holds. A part that is refused loses no other."""

import hashlib
import logging
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from django import db
from django.utils import timezone

from crashboard.sentry import discards, keys, rate_limits, sessions
from crashboard.sentry.discards import Reason
from crashboard.sentry.refusals import RefusalError, too_large
from crashboard.sentry.sorting import SortedItems
from ingest.facts import Metadata
from ingest.formats.sentry import envelope as framing
from ingest.formats.sentry.envelope import Envelope
from ingest.models import Project
from ingest.releases import sessions as counters
from ingest.uploads.receive import receive_upload
from symbols.base.errors import OutageError, TooLargeError

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Delivery:
    """One request, from a known key."""

    sender: keys.Sender
    #: The OS that the DSN's path names.
    os: Metadata
    #: As it was sent, which may be compressed.
    body: bytes = b""
    #: What the envelope's header says.
    sent_at: object = None
    discards: Counter[Reason] = field(default_factory=Counter)


class Receipt(NamedTuple):
    crash_id: str | None
    #: That of a crash, or that of sessions if no crash came with them. It has been counted.
    refusal: RefusalError | None


def commit(delivery: Delivery, contents: SortedItems) -> Receipt:
    """Store crashes, and count sessions and all the rest."""
    delivery.discards.update(contents.discards)
    ids, refusal = [], None
    for crash in contents.crashes:
        try:
            ids.append(_store(delivery, crash))
        except RefusalError as error:
            delivery.discards[error.reason] += 1
            refusal = error
    updates = _session_updates(delivery, contents)
    try:
        rate_limits.SESSIONS.spend(delivery.sender.key, len(updates))
        counters.count(updates)
    except RefusalError as error:
        delivery.discards[error.reason] += len(updates)
        refusal = refusal or (None if ids else error)
    _record_use_and_discards(delivery, contents)
    return Receipt(ids[0] if ids else None, refusal)


def _store(delivery: Delivery, crash: Envelope) -> str:
    sender, data = delivery.sender, framing.write(crash.headers, crash.items)
    rate_limits.CRASHES.spend(sender.key, 1)
    rate_limits.BYTES.spend(sender.key, len(data))
    is_new = False
    try:
        upload, is_new = receive_upload(
            Project.from_db(db.DEFAULT_DB_ALIAS, ["id"], [sender.project_id]),  # spares a query
            [data],
            name=f"{crash.event_id or 'crash'}.envelope",
            metadata=delivery.os,
            sender=f"dsn:{sender.dsn_id}",
        )
    except TooLargeError as error:
        raise too_large(str(error)) from None
    finally:
        if not is_new:
            rate_limits.BYTES.give_back(sender.key, len(data))
    return crash.event_id or upload.pk.hex


def _session_updates(delivery: Delivery, contents: SortedItems) -> list[counters.Update]:
    if not contents.sessions:
        return []
    origin = sessions.Origin(
        delivery.sender.project_id,
        delivery.os.get("os_name", ""),
        delivery.os.get("os_version", ""),
        timezone.now(),
        sessions.read_time(delivery.sent_at),
    )
    # Aggregates have no id. Those of two processes can be equal, but gzip adds the time to each.
    request_id = hashlib.sha256(delivery.body).hexdigest()
    updates: list[counters.Update] = []
    for found in sessions.read(contents.sessions, origin, request_id):
        if isinstance(found, Reason):
            delivery.discards[found] += 1
        else:
            updates.append(found)
    return updates


def _record_use_and_discards(delivery: Delivery, contents: SortedItems) -> None:
    """These are for the set-up page, and no reason to answer a stored crash with an error."""
    try:
        discards.record(delivery.sender.project_id, delivery.discards)
        keys.note_use(delivery.sender, event=contents.has_event, session=bool(contents.sessions))
    except (db.Error, OutageError) as error:
        logger.warning("What a DSN sent was not noted: %s", error)
