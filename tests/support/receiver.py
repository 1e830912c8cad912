"""A real HTTP server on loopback that takes webhooks, and can fail, stall and go down."""

import json
import socket
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

#: The part of a receiver's URL that must never be shown.
SECRET_PATH = "/hooks/T0PS3CRET"


@dataclass
class Request:
    path: str
    #: With names in lower case.
    headers: dict[str, str]
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def id(self):
        return self.headers["webhook-id"]


@dataclass
class Answer:
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""

    def __call__(self, handler):
        handler.send_response(self.status)
        for name, value in {"Content-Length": str(len(self.body)), **self.headers}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(self.body)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.body = self.rfile.read(int(headers.get("content-length", 0)))
        answer = receiver.answers.popleft() if receiver.answers else receiver.usual_answer
        receiver.requests.append(Request(self.path, headers, self.body))
        with suppress(OSError):  # The sender may hang up.
            answer(self)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *arguments):
        pass


class Receiver:
    def __init__(self, tls=None):
        """`tls` is the SSLContext to serve with."""
        self.tls, self.port, self._server = tls, 0, None
        self.requests = []
        #: Functions of the handler, such as `Answer`s, that answer the next requests.
        self.answers = deque()
        self.usual_answer = Answer()
        self._reserve_port()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}{SECRET_PATH}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self._close()

    def start(self):
        self._reservation.close()
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self._server.receiver = self
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self._close()
        self._reserve_port()

    def take(self):
        """Return what has arrived since the last call."""
        taken, self.requests = self.requests, []
        return taken

    def _close(self):
        self._reservation.close()
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    def _reserve_port(self):
        """Bound but not listening, the port refuses connections and nobody else can take it."""
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind(("127.0.0.1", self.port))
        self.port = self._reservation.getsockname()[1]
