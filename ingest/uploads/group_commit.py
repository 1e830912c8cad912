"""Inserting an upload durably, with group commit on SQLite."""

import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from django.db import connection, transaction

from ingest.models import Upload


@dataclass(slots=True)
class _Waiting:
    upload: Upload
    is_committed: bool = False


#: SQLite has one writer, and a thread that finds it busy sleeps for longer than it would queue.
_writer = threading.Lock()
_queue = deque[_Waiting]()


def insert(upload: Upload) -> None:
    """Return once the row is committed, or is part of the caller's transaction."""
    if connection.in_atomic_block:
        with transaction.atomic():  # A savepoint, so that a duplicate does not abort it.
            upload.save(force_insert=True)
    elif connection.vendor == "sqlite":
        _insert_with_others(upload)
    else:
        upload.save(force_insert=True)


def _insert_with_others(upload: Upload) -> None:
    """Let the uploads that queued behind one commit share the next, as PostgreSQL does itself."""
    own = _Waiting(upload)
    _queue.append(own)
    with _writer:
        if own.is_committed:
            return
        batch = [_queue.popleft() for _ in range(len(_queue))]
        if batch and batch != [own]:
            # After a failure each thread tries alone, and so gets only its own upload's error.
            with suppress(Exception):
                Upload.objects.bulk_create(waiting.upload for waiting in batch)
                for waiting in batch:
                    waiting.is_committed = True
        if not own.is_committed:
            upload.save(force_insert=True)
