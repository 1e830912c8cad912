"""Inserting an upload durably, with group commit on SQLite."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import connection, transaction

from ingest.models import Upload
from symbols.base import deadline
from symbols.base.errors import OutageError, is_outage
from symbols.base.units import MB

LARGE_BYTES = MB


@dataclass(slots=True)
class _Waiting:
    upload: Upload
    is_committed: bool = False
    is_abandoned: bool = False


#: SQLite has one writer, and a thread that finds it busy sleeps for longer than it would queue.
_writer = threading.Lock()
#: Large uploads queue one at a time, so that a small one never waits for several to be written.
_large_writer = threading.Lock()
_queue = deque[_Waiting]()


def insert(upload: Upload) -> None:
    """Return once the row is committed, or is part of the caller's transaction."""
    if connection.in_atomic_block:
        with transaction.atomic():  # A savepoint, so that a duplicate does not abort it.
            upload.save(force_insert=True)
    elif connection.vendor != "sqlite":
        upload.save(force_insert=True)
    elif len(upload.compressed) > LARGE_BYTES:
        with _holding(_large_writer):
            _insert_with_others(upload)
    else:
        _insert_with_others(upload)


def _insert_with_others(upload: Upload) -> None:
    """Let the uploads that queued behind one commit share the next, as PostgreSQL does itself."""
    own = _Waiting(upload)
    _queue.append(own)
    try:
        with _holding(_writer):
            if not own.is_committed:
                _commit_queue(own)
    except OutageError:
        # A commit that is under way may still store it. A retry then finds it by its key.
        own.is_abandoned = True
        raise


@contextmanager
def _holding(lock: threading.Lock) -> Iterator[None]:
    if not lock.acquire(timeout=deadline.seconds_left()):
        raise OutageError("The database has been locked for too long.")
    try:
        yield
    finally:
        lock.release()


def _commit_queue(own: _Waiting) -> None:
    queued = [_queue.popleft() for _ in range(len(_queue))]
    batch = [waiting for waiting in queued if not waiting.is_abandoned]
    if batch and batch != [own]:
        try:
            Upload.objects.bulk_create(waiting.upload for waiting in batch)
        except Exception as error:
            # Each thread then tries alone, and so gets only its own upload's error.
            if is_outage(error):
                raise
        else:
            for waiting in batch:
                waiting.is_committed = True
    if not own.is_committed:
        own.upload.save(force_insert=True)
