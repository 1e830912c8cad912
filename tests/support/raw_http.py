"""An HTTP client that sends and reads only as much as a test tells it to."""

import socket
from contextlib import ExitStack
from http.client import HTTPResponse

#: Only bounds a test that would hang.
SECONDS = 90


class Connection:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=SECONDS)

    def start(self, method, path, headers, body=b""):
        lines = [f"{method} {path} HTTP/1.1", "Host: 127.0.0.1"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        return self.send("\r\n".join([*lines, "", ""]).encode() + body)

    def send(self, data):
        self.socket.sendall(data)
        return self

    def first_status(self):
        """Look at the next status, which may be 100, and leave the answer unread."""
        return int(self.socket.recv(12, socket.MSG_PEEK | socket.MSG_WAITALL).split()[1])

    def answer(self):
        """Return the final status and the body."""
        with HTTPResponse(self.socket) as response:
            response.begin()
            return response.status, response.read().decode()

    def is_closed_by_server(self):
        return self.socket.recv(1) == b""


class Connections(ExitStack):
    """Call it for a new connection. All are closed at the end of the `with` statement."""

    def __init__(self, port):
        super().__init__()
        self.port = port

    def __call__(self):
        connection = Connection(self.port)
        self.enter_context(connection.socket)
        return connection


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)
