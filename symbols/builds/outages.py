"""Remembering the stored files that this process could not read, so that retries do not hang."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import NamedTuple

from symbols.base.errors import OutageError

#: A pause lasts this many times as long as the try that failed, so a quick failure is soon retried.
PAUSE_FACTOR = 10
MAX_PAUSE_SECONDS = 300


class Outage(NamedTuple):
    message: str
    retry_at: float


#: By the file's name in the storage.
_outages: dict[str, Outage] = {}
_lock = threading.Lock()


@contextmanager
def remembered(name: str) -> Iterator[None]:
    """Run the block, unless it ended in an OutageError of late: then raise that again at once."""
    started = monotonic()
    with _lock:
        _forget_until(started)
        if name in _outages:
            raise OutageError(_outages[name].message)
    try:
        yield
    except OutageError as error:
        now = monotonic()
        pause = min((now - started) * PAUSE_FACTOR, MAX_PAUSE_SECONDS)
        with _lock:
            _outages[name] = Outage(str(error), now + pause)
        raise


def _forget_until(moment: float) -> None:
    for name, outage in list(_outages.items()):
        if outage.retry_at <= moment:
            del _outages[name]
