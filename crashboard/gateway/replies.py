"""Getting a response from Django at once, and sending it at the client's pace."""

import asyncio
import io
import json
import logging
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import IO, Any
from wsgiref.util import FileWrapper

from crashboard.gateway.asgi import Environ, Receive, Send
from crashboard.web.errors import RETRY_AFTER, wants_json
from crashboard.web.spool import Spool
from crashboard.web.streams import Stream
from symbols.base.units import MB

logger = logging.getLogger(__name__)

Headers = list[tuple[str, str]]
WsgiApplication = Callable[[Environ, Any], Iterable[bytes]]
#: Does work in a thread that may use the database.
InThread = Callable[[Callable[[], Any]], Awaitable[Any]]

#: A longer response waits for its client on the disk.
MEMORY_BYTES = MB
CHUNK = 128 * 1024
#: Neither JSON nor a whole cell of CSV, for a client that overlooks the broken connection.
INCOMPLETE = b'"ERROR: the server failed, and this file is incomplete.'


@dataclass
class Reply:
    status: int
    headers: Headers
    content: bytes | IO[bytes] | Stream


class RefusalError(Exception):
    """The gateway answers a request by itself."""

    def __init__(self, status: HTTPStatus, detail: str) -> None:
        self.status = status
        self.detail = detail

    def as_reply(self, path: str) -> Reply:
        if wants_json(path):
            content_type, text = "application/json", json.dumps({"detail": self.detail})
        else:
            content_type, text = "text/plain; charset=utf-8", self.detail
        headers = {"Content-Type": content_type, "X-Content-Type-Options": "nosniff"}
        if self.status == HTTPStatus.SERVICE_UNAVAILABLE:
            headers |= RETRY_AFTER
        return Reply(self.status.value, list(headers.items()), text.encode())


def collect(application: WsgiApplication, environ: Environ) -> Reply:
    """Run a WSGI application, and take its response in a form that needs this thread no more."""
    reply = Reply(HTTPStatus.INTERNAL_SERVER_ERROR, [], b"")

    def start_response(status: str, headers: Headers) -> None:
        reply.status = int(status.split()[0])
        reply.headers = list(headers)

    response = application(environ | {"wsgi.file_wrapper": FileWrapper}, start_response)
    if isinstance(response, Stream):
        reply.content = response
    else:
        reply.content = _large_file_of(response, reply.headers) or _spooled(response)
    return reply


async def deliver(reply: Reply, receive: Receive, send: Send, in_thread: InThread) -> None:
    headers = [
        (name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in reply.headers
    ]
    await send({"type": "http.response.start", "status": reply.status, "headers": headers})
    if isinstance(reply.content, bytes):
        await send({"type": "http.response.body", "body": reply.content})
    elif isinstance(reply.content, Stream):
        await _send_stream(reply.content, receive, send, in_thread)
    else:
        await _send_file(reply.content, receive, send)


def _large_file_of(response: Iterable[bytes], headers: Headers) -> Any:
    """Return the file of a download that is on the disk already, and is not worth copying."""
    if not isinstance(response, FileWrapper) or isinstance(response.filelike, io.BytesIO):
        return None
    size = int(dict(headers).get("Content-Length", 0))
    return response.filelike if size > MEMORY_BYTES else None


def _spooled(response: Iterable[bytes]) -> bytes | IO[bytes]:
    spool = Spool(MEMORY_BYTES)
    try:
        for chunk in response:
            spool.write(chunk)
    finally:
        if hasattr(response, "close"):
            response.close()
    if spool.is_on_disk:
        return spool.rewound()
    with spool.rewound() as file:
        return file.read()


async def _send_file(file: IO[bytes], receive: Receive, send: Send) -> None:
    # `send` waits while the client is behind, but does not tell when it has gone.
    gone = asyncio.create_task(_disconnection(receive))
    try:
        while not gone.done() and (chunk := await asyncio.to_thread(file.read, CHUNK)):
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body", "body": b""})
    finally:
        gone.cancel()
        await asyncio.to_thread(file.close)


async def _send_stream(stream: Stream, receive: Receive, send: Send, in_thread: InThread) -> None:
    gone = asyncio.create_task(_disconnection(receive))
    make_chunk = partial(next, iter(stream), None)
    try:
        while not gone.done() and (chunk := await in_thread(make_chunk)) is not None:
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
        await send({"type": "http.response.body", "body": b""})
    except Exception:
        # The body gets no end, so the server breaks the connection and the client sees an error.
        logger.exception("A download failed midway")
        await send({"type": "http.response.body", "body": INCOMPLETE, "more_body": True})
    finally:
        gone.cancel()
        await asyncio.to_thread(stream.close)


async def _disconnection(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
