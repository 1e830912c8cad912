"""A download that is made while it is sent, as the gateway's server sees it."""

import asyncio

import pytest
from django.core.handlers.wsgi import WSGIRequest

from crashboard.gateway.application import Gateway
from crashboard.gateway.replies import INCOMPLETE
from crashboard.web import streams

# Closing a response checks the thread's connections.
pytestmark = pytest.mark.django_db


class Client:
    """Takes what the gateway sends, unless it is told to stall after the first chunk."""

    def __init__(self, stalls=False):
        self.bodies, self.is_whole = [], False
        self.stalls = stalls
        self.has_chunk, self.has_left = asyncio.Event(), asyncio.Event()
        self.requests = [{"type": "http.request", "body": b""}]

    async def get(self, gateway, method="GET"):
        address = ("127.0.0.1", 80)
        scope = {"method": method, "path": "/", "raw_path": b"/", "query_string": b""}
        scope |= {"server": address, "client": address, "scheme": "http", "http_version": "1.1"}
        await gateway(scope | {"headers": []}, self.receive, self.send)
        return self

    async def receive(self):
        if self.requests:
            return self.requests.pop()
        await self.has_left.wait()
        return {"type": "http.disconnect"}

    async def send(self, message):
        if message["type"] == "http.response.body":
            self.bodies.append(message["body"])
            self.is_whole = not message.get("more_body")
            self.has_chunk.set()
            if self.stalls:
                await self.has_left.wait()


def serving(chunks):
    def application(environ, start_response):
        response = streams.download(WSGIRequest(environ), chunks(), "a.txt", "text/plain")
        start_response("200 OK", list(response.items()))
        return response

    return Gateway(application)


def test_stalled_clients_hold_no_thread_and_are_cleaned_up_when_they_leave():
    made, closed = [], []

    def chunks():
        try:
            for number in range(100):
                made.append(number)
                yield b"x"
        finally:
            closed.append(True)

    async def scenario():
        gateway = serving(chunks)
        stalled = [Client(stalls=True) for _ in range(40)]
        downloads = [asyncio.create_task(client.get(gateway)) for client in stalled]
        for client in stalled:
            await client.has_chunk.wait()
        assert made == [0] * 40
        other = await Client().get(gateway)
        assert (b"".join(other.bodies), other.is_whole) == (b"x" * 100, True)
        for client in stalled:
            client.has_left.set()
        await asyncio.gather(*downloads)

    asyncio.run(scenario())
    assert len(closed) == 41
    assert made.count(2) == 1


def test_a_failure_midway_leaves_the_body_without_its_end(caplog):
    def chunks():
        yield b"first\n"
        raise OSError("The disk is gone.")

    client = asyncio.run(Client().get(serving(chunks)))
    assert (client.bodies, client.is_whole) == ([b"first\n", INCOMPLETE], False)
    assert "The disk is gone." in caplog.text


def test_head_makes_no_chunk():
    client = asyncio.run(Client().get(serving(lambda: iter([b"x"])), "HEAD"))
    assert (client.bodies, client.is_whole) == ([b""], True)
