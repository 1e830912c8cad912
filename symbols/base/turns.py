"""Doing a large amount of writing in short transactions, with room for other writers between."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import TypeVar

from django.db import connection

T = TypeVar("T")
Locked = TypeVar("Locked")
#: Opens a transaction, such as `transaction.atomic`. What it yields is passed to each step.
Begin = Callable[[], AbstractContextManager[Locked]]

#: A transaction takes no further step once it has lasted this long.
TURN_SECONDS = 0.015
MAX_PAUSE_SECONDS = 0.5


def take_turns(
    begin: Begin[Locked], step: Callable[[Locked], bool], seconds: float = math.inf
) -> None:
    """Repeat a small step until it returns True, for "finished", or the time is up."""
    deadline = time.monotonic() + seconds
    while True:
        asked_at = time.monotonic()
        with begin() as locked:
            turn_ends_at = time.monotonic() + TURN_SECONDS
            is_finished = step(locked)
            while not is_finished and time.monotonic() < turn_ends_at:
                is_finished = step(locked)
        # Also after the last turn, since the caller may go straight on to other work.
        _let_others_write(time.monotonic() - asked_at)
        if is_finished or time.monotonic() >= deadline:
            return


def for_each(
    begin: Begin[Locked], items: Iterable[T], action: Callable[[Locked, T], object]
) -> None:
    """Act on each item as one step."""
    remaining = deque(items)

    def step(locked: Locked) -> bool:
        action(locked, remaining.popleft())
        return not remaining

    if remaining:
        take_turns(begin, step)


def _let_others_write(turn_seconds: float) -> None:
    """Pause for half as long as the turn took, with its wait for the lock.

    SQLite keeps no queue of writers: one that finds it busy sleeps, and needs a gap to wake up in.
    The more changes compete, the longer each waits, and so the more room they leave.
    """
    if not connection.in_atomic_block:  # Inside a caller's transaction, nobody could get in.
        time.sleep(min(turn_seconds / 2, MAX_PAUSE_SECONDS))
