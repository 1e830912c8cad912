"""Group commit: the writes that queue behind one commit share the next."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db import connection, transaction

from symbols.base import deadline
from symbols.base.errors import OutageError
from symbols.base.outages import is_outage

T = TypeVar("T")

#: SQLite has one writer, and a thread that finds it busy sleeps for longer than it would queue.
_writer = threading.Lock()


@dataclass(slots=True)
class _Waiting(Generic[T]):
    item: T
    is_committed: bool = False
    is_abandoned: bool = False


class CommitQueue(Generic[T]):
    def __init__(self, write: Callable[[list[T]], object]) -> None:
        """`write` must store all of the items that it is given, or none."""
        self._write = write
        self._queue = deque[_Waiting[T]]()

    def __len__(self) -> int:
        return len(self._queue)

    def commit(self, item: T) -> None:
        """Return once the item is committed, or is part of the caller's transaction."""
        if connection.in_atomic_block:
            with transaction.atomic():  # A savepoint, so that a failure does not abort it.
                self._write([item])
            return
        own = _Waiting(item)
        self._queue.append(own)
        try:
            with holding(_writer):
                if not own.is_committed:
                    self._commit_all(own)
        except OutageError:
            # A commit that is under way may still store it, so a retry must do no harm.
            own.is_abandoned = True
            raise

    def _commit_all(self, own: _Waiting[T]) -> None:
        queued = [self._queue.popleft() for _ in range(len(self._queue))]
        batch = [waiting for waiting in queued if not waiting.is_abandoned]
        if any(waiting is not own for waiting in batch):
            try:
                self._write([waiting.item for waiting in batch])
            except Exception as error:
                # Each thread then tries alone, and so gets only its own item's error.
                if is_outage(error):
                    raise
            else:
                for waiting in batch:
                    waiting.is_committed = True
        if not own.is_committed:
            self._write([own.item])


@contextmanager
def holding(lock: threading.Lock) -> Iterator[None]:
    """Wait for a turn to write, until the request's deadline."""
    if not lock.acquire(timeout=deadline.seconds_left()):
        raise OutageError("The database has been locked for too long.")
    try:
        yield
    finally:
        lock.release()
