"""Counting sessions, each once, whatever the number and order of its updates.

This runs for every start of an app. It is written in SQL, since building the same statements with
the ORM would take longer than all the rest of the request.
"""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.conf import settings
from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper

from ingest.models import SeenSession, SessionCount
from ingest.releases import repeats, session_days
from symbols.base.batches import chunked
from symbols.base.commit_queue import CommitQueue

Outcome = SeenSession.Outcome
#: Of one request's updates, so many share a transaction.
STEP_UPDATES = 100

_FIND_COUNTER = """
    SELECT id FROM ingest_sessioncount WHERE project_id = %s AND day = %s
    AND app_version = %s AND environment = %s AND os_name = %s AND os_version = %s"""
_REMEMBER = """
    INSERT INTO ingest_seensession (id, counter_id, outcome) VALUES (%s, %s, %s)
    ON CONFLICT DO NOTHING"""
_ADD = """
    UPDATE ingest_sessioncount SET sessions = sessions + %s,
    unhandled = unhandled + %s, abnormal = abnormal + %s, crashed = crashed + %s WHERE id = %s"""
_RECALL = "SELECT counter_id, outcome FROM ingest_seensession WHERE id = %s"
_WORSEN = "UPDATE ingest_seensession SET outcome = %s WHERE id = %s"

#: A counter's id -> what to add to it.
Differences = dict[int, Counter[Outcome]]


class Group(NamedTuple):
    """What sessions are counted by: the key of a `SessionCount`."""

    project_id: int
    day: date
    app_version: str = ""
    environment: str = ""
    os_name: str = ""
    os_version: str = ""


@dataclass(frozen=True, slots=True)
class Update:
    """The state of one session, or the final sums of several that the sender added up."""

    #: Equal for every update of a session, and for a repeat of the same sums.
    identity: str
    group: Group
    outcomes: dict[Outcome, int]
    #: The id of the session's installation, if it has one.
    install: str = ""

    @property
    def seen_id(self) -> int:
        return _hashed(f"{self.group.project_id}:{self.identity}")

    @property
    def install_day_id(self) -> int:
        project_id, day, release, *_ = self.group
        return _hashed(f"{project_id}/{day}/{release}/{self.install}")


def _hashed(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def count(updates: list[Update]) -> None:
    """Return once the updates are committed."""
    for step in chunked(updates, STEP_UPDATES):
        _queue.commit(step)


def _write(steps: list[list[Update]]) -> None:
    """Take each table's rows in order, so that two web processes cannot deadlock."""
    updates = [update for step in steps for update in step]
    differences: Differences = defaultdict(Counter)
    crashed = []
    with transaction.atomic(), connection.cursor() as cursor:
        groups = sorted({update.group for update in updates})
        counter_ids = {group: _counter_id(cursor, group) for group in groups}
        for update in sorted(updates, key=lambda update: update.seen_id):
            changed_id = _apply(cursor, update, counter_ids[update.group], differences)
            if changed_id and update.install and Outcome.CRASHED in update.outcomes:
                crashed.append(repeats.CrashedSession(update.install_day_id, changed_id))
        for counter_id, added in sorted(differences.items()):
            faults = added[Outcome.UNHANDLED], added[Outcome.ABNORMAL], added[Outcome.CRASHED]
            cursor.execute(_ADD, [added.total(), *faults, counter_id])
        session_days.add(cursor, differences)
        repeats.count(cursor, crashed)


_queue = CommitQueue(_write)


def _apply(
    cursor: CursorWrapper, update: Update, counter_id: int, differences: Differences
) -> int | None:
    """Return the id of the counter that the update changes, if any."""
    worst = max(update.outcomes)
    cursor.execute(_REMEMBER, [update.seen_id, counter_id, worst.value])
    if cursor.rowcount:
        differences[counter_id].update(update.outcomes)
        return counter_id
    if worst == Outcome.HEALTHY:
        return None
    return _worsen(cursor, update.seen_id, worst, differences)


def _worsen(
    cursor: CursorWrapper, seen_id: int, new: Outcome, differences: Differences
) -> int | None:
    """Give a known session a worse outcome, in the counter where it was first seen."""
    lock = " FOR UPDATE" if connection.features.has_select_for_update else ""
    cursor.execute(_RECALL + lock, [seen_id])
    counter_id, old = cursor.fetchone() or (0, new)  # It may have expired this moment.
    if new <= old:
        return None
    cursor.execute(_WORSEN, [new.value, seen_id])
    differences[counter_id].update({Outcome(old): -1, new: 1})
    return int(counter_id)


def _counter_id(cursor: CursorWrapper, group: Group) -> int:
    """Find or make a group's counter. Anyone can invent groups, so a day has only so many."""
    cursor.execute(_FIND_COUNTER, [group.project_id, group.day.isoformat(), *group[2:]])
    if row := cursor.fetchone():
        return int(row[0])
    of_the_day = SessionCount.objects.filter(project=group.project_id, day=group.day)
    if of_the_day.count() >= settings.CRASHBOARD_MAX_SESSION_GROUPS:
        group = Group(group.project_id, group.day)
    return SessionCount.objects.get_or_create(**group._asdict())[0].pk
