"""One deadline for everything that a request waits for: a thread, a turn and database locks.

It shortens waits and interrupts no work, so a request that is slow by itself still finishes.
"""

import math
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from django.db import OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper

SECONDS = 20
#: A request that is out of time still waits this long, enough for an ordinary commit to end.
SHORTEST_WAIT_SECONDS = 1
POLL_SECONDS = 0.001

#: By `time.monotonic`.
_deadline = ContextVar[float | None]("deadline", default=None)
#: The driver's connection that this thread last gave a lock timeout, and that timeout.
_last_timeout = ContextVar[tuple[object, int] | None]("last_timeout", default=None)


def from_now() -> float:
    return time.monotonic() + SECONDS


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Give up waiting for database locks at this time."""
    token = _deadline.set(deadline)
    try:
        with connection.execute_wrapper(_execute_in_time):
            yield
    finally:
        _deadline.reset(token)


def restart() -> None:
    """Start the time anew, after long work of the request's own such as storing a build."""
    if _deadline.get() is not None:
        _deadline.set(from_now())


def seconds_left() -> float:
    """Return how long the next wait may take."""
    deadline = _deadline.get()
    if deadline is None:
        return SECONDS
    return max(deadline - time.monotonic(), SHORTEST_WAIT_SECONDS)


def _execute_in_time(
    execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]
) -> Any:
    database = context["connection"]
    statement = partial(execute, sql, params, many, context)
    if database.vendor == "sqlite":
        return _poll_for_sqlite(database, statement)
    # In whole seconds, so that a request that has not waited needs no further statement.
    seconds = math.ceil(seconds_left())
    # A transaction that has failed takes no statement but its rollback.
    if _last_timeout.get() != (database.connection, seconds) and not sql.startswith("ROLLBACK"):
        _set_lock_timeout(database, seconds)
    return statement()


def _poll_for_sqlite(database: BaseDatabaseWrapper, statement: Callable[[], Any]) -> Any:
    """Ask for the write lock more often than workers do, and so go ahead of them.

    SQLite's own wait backs off to a tenth of a second, in which busy workers take turns for ever.
    """
    if _last_timeout.get() != (database.connection, 0):
        _set_lock_timeout(database, 0)
    gives_up_at = time.monotonic() + seconds_left()
    while True:
        try:
            return statement()
        except OperationalError as error:
            code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
            if code != sqlite3.SQLITE_BUSY or time.monotonic() > gives_up_at:
                raise
        time.sleep(POLL_SECONDS)


def _set_lock_timeout(database: BaseDatabaseWrapper, seconds: int) -> None:
    with database.wrap_database_errors:
        if database.vendor == "sqlite":
            database.connection.execute(f"PRAGMA busy_timeout = {seconds * 1000}")
        else:
            database.connection.execute(f"SET lock_timeout = '{seconds}s'")
    # PostgreSQL forgets the setting if its transaction is rolled back.
    is_lasting = database.vendor == "sqlite" or not database.in_atomic_block
    _last_timeout.set((database.connection, seconds) if is_lasting else None)
