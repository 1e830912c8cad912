"""The ASGI application, which takes each request through its passes: see `web.passes`."""

import asyncio
import io
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any

from django.utils.http import parse_header_parameters

from crashboard.gateway import replies
from crashboard.gateway.asgi import Environ, Receive, Scope, Send, environ_of
from crashboard.gateway.bodies import PLACES_IN_MEMORY, Body
from crashboard.gateway.job_watcher import JobWatcher
from crashboard.gateway.lanes import Lane, Lanes
from crashboard.gateway.replies import RefusalError, Reply, WsgiApplication
from crashboard.web import passes
from crashboard.web.errors import FAILURE, OUTAGE
from symbols.base import deadline
from symbols.base.outages import is_outage

logger = logging.getLogger(__name__)


class Gateway:
    def __init__(self, application: WsgiApplication) -> None:
        self._application = application
        self._lanes = Lanes()
        self._jobs = JobWatcher(self._lanes.reading)
        self._one_chunk_at_a_time = asyncio.Lock()
        self._places_in_memory = asyncio.Semaphore(PLACES_IN_MEMORY)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        environ = environ_of(scope) | {passes.PROGRESS: passes.Progress()}
        body = Body(environ, receive, self._places_in_memory)
        try:
            reply = await self._answer(environ, body)
        except RefusalError as refusal:
            reply = refusal.as_reply(scope["path"])
        except Exception as error:
            reply = _failure(error).as_reply(scope["path"])
        finally:
            await body.close()
        if not body.is_whole:
            reply.headers.append(("Connection", "close"))
        await replies.deliver(reply, receive, send, self._make_chunk)

    async def _answer(self, environ: Environ, body: Body) -> Reply:
        progress: passes.Progress = environ[passes.PROGRESS]
        _check_content_type(environ)
        await body.receive_if_at_once()
        while not body.is_whole:
            try:
                return await self._run(self._lanes.reading, environ | body.as_environ())
            except passes.NeedsStart:
                await body.receive_start()
            except passes.NeedsBody:
                await body.receive_rest(progress.body_limit)
        try:
            return await self._run_with_body(environ, body)
        except passes.NeedsSideLane:
            progress.is_aside = True
            return await self._run(self._lanes.side, environ | body.as_environ())
        except passes.NeedsJob as pause:
            job, seconds = pause.job, pause.seconds
        await body.close()
        while True:
            await self._jobs.wait(job, seconds)
            progress.has_waited = True
            try:
                return await self._run(self._lanes.reading, environ | {"wsgi.input": io.BytesIO()})
            except passes.NeedsJob as pause:  # one job led to the next
                job, seconds = pause.job, pause.seconds

    async def _run_with_body(self, environ: Environ, body: Body) -> Reply:
        ends_at = deadline.from_now()
        if body.size <= passes.LARGE_BODY_BYTES:
            only_reads = environ["REQUEST_METHOD"] in {"GET", "HEAD"}
            lane = self._lanes.reading if only_reads else self._lanes.writing
            with suppress(passes.NeedsLargeLane):
                return await self._run(lane, environ | body.as_environ(), ends_at)
        environ[passes.PROGRESS].is_large = True
        return await self._run(self._lanes.large, environ | body.as_environ(), ends_at)

    async def _run(self, lane: Lane, environ: Environ, ends_at: float | None = None) -> Reply:
        """Run one pass, which gives a reply or raises a `Pause`."""
        work = partial(replies.collect, self._application, environ)
        return await lane.run(work, ends_at or deadline.from_now())

    async def _make_chunk(self, work: Callable[[], Any]) -> Any:
        """Streams take turns, so that any number of them leave the other threads to pages."""
        async with self._one_chunk_at_a_time:
            return await self._lanes.reading.run(work, deadline.from_now())


def _check_content_type(environ: Environ) -> None:
    """Django parses it as it makes the request, where an error gets no answer."""
    try:
        parse_header_parameters(environ.get("CONTENT_TYPE", ""))
    except ValueError:
        raise RefusalError(HTTPStatus.BAD_REQUEST, "The Content-Type cannot be read.") from None


def _failure(error: Exception) -> RefusalError:
    """Report an error from outside Django, such as a disk that is too full for a spool."""
    logger.error("A request failed", exc_info=error)
    if is_outage(error):
        return RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, OUTAGE)
    return RefusalError(HTTPStatus.INTERNAL_SERVER_ERROR, FAILURE)
