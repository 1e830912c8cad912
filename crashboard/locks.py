"""Locks among the threads and processes that share a data folder. A kill releases them."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.conf import settings


@contextmanager
def exclusive(name: str) -> Iterator[None]:
    with _open(name) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def free_slot(name: str, slots: int) -> Iterator[bool]:
    """Hold one of `slots` locks of that name, or yield False at once if all are taken."""
    for slot in range(slots):
        with _open(f"{name}.{slot}") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            try:
                yield True
            finally:
                # A process forked meanwhile shares the lock, so closing alone would not free it.
                fcntl.flock(file, fcntl.LOCK_UN)
            return
    yield False


def _open(name: str) -> IO[bytes]:
    folder = settings.CRASHBOARD_DATA / "locks"
    folder.mkdir(exist_ok=True)
    return (folder / name).open("ab")
