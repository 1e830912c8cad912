"""Carrying out a `Change` in steps, each of which leaves the counts in agreement.

A step runs inside `Project.locked` and reads its change afresh. So any number of processes may work
on one change, and a kill loses only the transaction that was open.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from django.db import connection

from ingest.models import Change, Project
from symbols.base import turns

T = TypeVar("T")
#: Does a bounded amount of work, moves `Change.cursor` on, and tells whether it has finished.
Step = Callable[[Project, Change], bool]

#: How many crashes, uploads or tallies a step takes. On SQLite, uploads wait for it to end.
STEP_ROWS = 40 if connection.vendor == "sqlite" else 200


def advance(changes: Iterable[Change], step: Step, seconds: float | None = None) -> None:
    """Work on changes of one project in rotation, by default for as long as their head start."""
    remaining = deque(changes)

    def step_the_next(project: Project) -> bool:
        change = remaining.popleft()
        if not _take_step(project, change.pk, step):
            remaining.append(change)
        return not remaining

    if seconds is None:
        seconds = Change.HEAD_START.total_seconds()
    if remaining:
        turns.take_turns(partial(Project.locked, remaining[0].project_id), step_the_next, seconds)


def complete(changes: Iterable[Change], step: Step) -> None:
    advance(changes, step, math.inf)


def take_one_step(change: Change, step: Step) -> None:
    with Project.locked(change.project_id) as project:
        _take_step(project, change.pk, step)


def for_each(project_id: int, items: Iterable[T], action: Callable[[Project, T], object]) -> None:
    """Act on each item inside `Project.locked`, letting other writers in between."""
    turns.for_each(partial(Project.locked, project_id), items, action)


def _take_step(project: Project, change_id: int, step: Step) -> bool:
    row = Change.objects.filter(pk=change_id)
    change = row.first()
    if not change:
        return True
    if step(project, change):
        row.delete()
        return True
    row.update(cursor=change.cursor)
    return False
