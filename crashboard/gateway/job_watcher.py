"""Waiting for workers: one poll of the database serves all requests that wait."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any

from django import db

from crashboard.api.waiting import POLL_SECONDS
from crashboard.gateway.lanes import Lane
from crashboard.gateway.replies import RefusalError
from symbols.base import deadline
from symbols.base.jobs import Job

#: A poll for many jobs costs more, so it is made less often.
PAUSE_FOR_EACH_JOB = 0.0005


class JobWatcher:
    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        self._waiters: dict[asyncio.Event, Job] = {}
        self._poller: asyncio.Task[None] | None = None

    async def wait(self, job: Job, seconds: float) -> None:
        """Return when the job is no longer pending, or the time is up."""
        finished = asyncio.Event()
        self._waiters[finished] = job
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(finished.wait(), seconds)
        finally:
            del self._waiters[finished]

    async def _poll(self) -> None:
        while self._waiters:
            await asyncio.sleep(POLL_SECONDS + PAUSE_FOR_EACH_JOB * len(self._waiters))
            waiters = self._waiters.copy()
            query = partial(_pending_ids, list(waiters.values()))
            try:
                pending = await self._lane.run(query, deadline.from_now())
            except (db.Error, RefusalError):
                pending = set()  # Each request meets the outage itself, and reports it.
            for finished, job in waiters.items():
                if job.pk not in pending:
                    finished.set()


def _pending_ids(jobs: list[Job]) -> set[Any]:
    db.close_old_connections()  # As a request does, in case the database has restarted.
    ids_by_model = defaultdict(list)
    for job in jobs:
        ids_by_model[type(job)].append(job.pk)
    pending: set[Any] = set()
    for model, ids in ids_by_model.items():
        rows = model._default_manager.filter(pk__in=ids, status=Job.Status.PENDING)
        pending.update(rows.values_list("pk", flat=True))
    return pending
