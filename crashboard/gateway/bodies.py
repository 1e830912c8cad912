"""Receiving a request's body at the client's pace."""

import asyncio
import time
from http import HTTPStatus
from typing import NoReturn

from django.conf import settings

from crashboard.gateway.asgi import Environ, Message, Receive
from crashboard.gateway.replies import RefusalError
from crashboard.web.body_limits import ANONYMOUS, BodyLimit
from crashboard.web.passes import LARGE_BODY_BYTES, START, START_BYTES, NeedsBody
from crashboard.web.spool import Spool

#: A body that anyone may send, and that arrives within this time, is taken before any check.
AT_ONCE_SECONDS = 0.1
#: So many bodies that passed their checks, and are not large, may stay in memory at a time.
PLACES_IN_MEMORY = 16


class Body:
    def __init__(self, environ: Environ, receive: Receive, places: asyncio.Semaphore) -> None:
        self._receive = receive
        self._places = places
        self._has_place = False
        self._spool = Spool(ANONYMOUS.max_bytes)
        #: A `receive` that is under way. Cancelling it could lose a part of the body.
        self._next_message: asyncio.Future[Message] | None = None
        self._awaits_invitation = "HTTP_EXPECT" in environ
        self._is_chunked = "HTTP_TRANSFER_ENCODING" in environ
        self._declared = 0 if self._is_chunked else int(environ.get("CONTENT_LENGTH") or 0)
        self._start: bytes | None = None
        self.is_whole = not self._is_chunked and not self._declared

    @property
    def size(self) -> int:
        return self._spool.size

    async def receive_if_at_once(self) -> None:
        """Take a small body that is already on its way, which spares most requests a pass."""
        # The first `receive` would answer "Expect: 100-continue" with the invitation.
        if self._awaits_invitation or self._declared > ANONYMOUS.max_bytes:
            return
        give_up_at = time.monotonic() + AT_ONCE_SECONDS
        while not self.is_whole and not self._spool.is_on_disk:
            if not await self._receive_part(give_up_at - time.monotonic()):
                return

    async def receive_start(self) -> None:
        while not self.is_whole and self.size < START_BYTES:
            await self._receive_next_part()
        self._start = await asyncio.to_thread(self._spool.start, START_BYTES)

    async def receive_rest(self, limit: BodyLimit) -> None:
        self._start = None
        self._check_size(limit)
        await self._stay_in_memory_if_possible()
        while not self.is_whole:
            await self._receive_next_part()
            self._check_size(limit)

    def as_environ(self) -> Environ:
        """Give the body to one pass. Reading one that is not whole ends that pass."""
        if self.is_whole:
            return {"wsgi.input": self._spool.rewound(), "CONTENT_LENGTH": str(self.size)}
        # Without a length, Django would take a chunked body for empty and never read it.
        least_size = max(self._declared, self.size, 1)
        return {"wsgi.input": _Missing(), "CONTENT_LENGTH": str(least_size), START: self._start}

    async def close(self) -> None:
        if self._next_message:
            self._next_message.cancel()
        if self._has_place:
            self._has_place = False
            self._places.release()
        if self._spool.is_on_disk:
            await asyncio.to_thread(self._spool.close)
        else:
            self._spool.close()

    async def _stay_in_memory_if_possible(self) -> None:
        """Spare a whole tombstone the way over the disk, which takes a thread for each part."""
        could_use_it = self._is_chunked or ANONYMOUS.max_bytes < self._declared <= LARGE_BODY_BYTES
        if could_use_it and not self._spool.is_on_disk and not self._places.locked():
            self._has_place = await self._places.acquire()
            self._spool.memory_bytes = LARGE_BODY_BYTES

    def _check_size(self, limit: BodyLimit) -> None:
        if max(self._declared, self.size) > limit.max_bytes:
            raise RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limit.refusal)

    async def _receive_next_part(self) -> None:
        seconds = settings.CRASHBOARD_MAX_SILENT_SECONDS
        if not await self._receive_part(seconds):
            raise RefusalError(
                HTTPStatus.REQUEST_TIMEOUT,
                f"No more of the body came for {seconds} seconds "
                "(CRASHBOARD_MAX_SILENT_SECONDS). Send it again.",
            )

    async def _receive_part(self, seconds: float) -> bool:
        """Add the next part to the spool, or return False if none came in time."""
        if self._next_message is None:
            self._next_message = asyncio.ensure_future(self._receive())
        arrived, _ = await asyncio.wait([self._next_message], timeout=seconds)
        if not arrived:
            return False
        message, self._next_message = self._next_message.result(), None
        if message["type"] == "http.disconnect":
            raise RefusalError(HTTPStatus.BAD_REQUEST, "The body broke off. Send it again.")
        await self._write(message.get("body", b""))
        has_declared_size = not self._is_chunked and self.size == self._declared
        self.is_whole = has_declared_size or not message.get("more_body")
        return True

    async def _write(self, chunk: bytes) -> None:
        if self._spool.fits_in_memory(chunk):
            self._spool.write(chunk)
        else:
            await asyncio.to_thread(self._spool.write, chunk)


class _Missing:
    """Stands in for a body that has not arrived."""

    def read(self, size: int = -1) -> NoReturn:
        raise NeedsBody

    readline = read
