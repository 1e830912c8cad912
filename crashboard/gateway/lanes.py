"""The threads that run Django, in lanes so that one kind of request cannot hold up the others."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from typing import TypeVar

from crashboard.gateway.replies import RefusalError
from symbols.base import deadline

T = TypeVar("T")


class Lane:
    """Threads that last, each with its own database connection."""

    def __init__(self, name: str, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._free_threads = asyncio.Semaphore(threads)

    async def run(self, work: Callable[[], T], ends_at: float) -> T:
        """Do work in a thread. Waiting for that, and then for locks, ends at one deadline."""
        await self._take_a_thread(ends_at)
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._pool, _run_until, work, ends_at)
        finally:
            self._free_threads.release()

    async def _take_a_thread(self, ends_at: float) -> None:
        if not self._free_threads.locked():  # As for most requests, which then need no timer.
            await self._free_threads.acquire()
            return
        try:
            async with asyncio.timeout(ends_at - time.monotonic()):
                await self._free_threads.acquire()
        except TimeoutError:
            raise RefusalError(
                HTTPStatus.SERVICE_UNAVAILABLE,
                f"The server or its database was busy for {deadline.SECONDS} seconds. "
                "Try again soon.",
            ) from None


class Lanes:
    """Seventeen threads in all, which docs/deployment.md gives as a number of connections."""

    def __init__(self) -> None:
        #: Pages, /healthz and the checks ahead of a body. These go on while writers wait.
        self.reading = Lane("reading", 5)
        self.writing = Lane("writing", 8)
        #: Each of these may hold a whole crash upload in memory.
        self.large = Lane("large", 3)
        #: Looking crashes up. These wait for each other, and nothing else waits for them.
        self.side = Lane("side", 1)


def _run_until(work: Callable[[], T], ends_at: float) -> T:
    with deadline.until(ends_at):
        return work()
