"""One guarded POST, within a deadline.

It uses httpx's transport and not its client, which is the part that logs URLs, follows redirects
and obeys proxy variables.
"""

import base64
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache
from importlib.metadata import version
from ipaddress import ip_address
from typing import Any

import httpx
from django.conf import settings

from crashboard.alerts.transport import answers, guard
from crashboard.alerts.transport.outcome import Outcome, Result

CONNECT_SECONDS = 5
#: From the moment that there is a connection to the end of the answer.
ANSWER_SECONDS = 15
MAX_ANSWER_BYTES = 4096
#: How many of a host's addresses are tried.
MAX_ADDRESSES = 4


def post(url: str, body: str, headers: dict[str, str], query: dict[str, str]) -> Outcome:
    try:
        target = httpx.URL(url).copy_merge_params(query) if query else httpx.URL(url)
        addresses = _allowed_addresses(target)
    except httpx.InvalidURL:
        return Outcome(Result.NOT_NOW, "The URL is not valid.")
    except (OSError, UnicodeError):
        return Outcome(Result.NOT_NOW, "The URL's host name could not be resolved.")

    failure = guard.REFUSAL
    for address in addresses[:MAX_ADDRESSES]:
        with closing(_Deadline()) as deadline:
            try:
                return _exchange(_request(target, address, body, headers, deadline))
            except httpx.TransportError as error:
                failure = _explained(error, deadline)
                if deadline.has_started:  # It was reached, and may have taken the message.
                    break
    return Outcome(Result.NOT_NOW, failure)


def _allowed_addresses(target: httpx.URL) -> list[str]:
    found = socket.getaddrinfo(target.raw_host, None, type=socket.SOCK_STREAM)
    addresses = dict.fromkeys(str(socket_address[0]) for *_, socket_address in found)
    networks = settings.CRASHBOARD_WEBHOOK_NETWORKS
    return [address for address in addresses if guard.is_allowed(ip_address(address), networks)]


class _Deadline:
    """Cuts a connection off in time. A timeout would start anew with each byte that trickles in."""

    def __init__(self) -> None:
        self.has_passed = False
        self._socket: socket.socket | None = None
        self._timer = threading.Timer(ANSWER_SECONDS, self._cut_off)

    @property
    def has_started(self) -> bool:
        return self._socket is not None

    def trace(self, step: str, details: dict[str, Any]) -> None:
        if step == "connection.connect_tcp.complete":
            # A copy, because TLS takes the original over.
            self._socket = details["return_value"].get_extra_info("socket").dup()
            self._timer.start()

    def close(self) -> None:
        self._timer.cancel()
        if self._socket:
            self._timer.join()
            self._socket.close()

    def _cut_off(self) -> None:
        assert self._socket
        self.has_passed = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)


def _request(
    target: httpx.URL, address: str, body: str, headers: dict[str, str], deadline: _Deadline
) -> httpx.Request:
    """Aim at the address that was checked, so that a second look-up cannot give another."""
    headers = headers | {
        "Host": target.netloc.decode(),
        "Content-Type": "application/json",
        "User-Agent": f"Crashboard/{version('crashboard')}",
    }
    if target.userinfo:
        credentials = f"{target.username}:{target.password}".encode()
        headers["Authorization"] = f"Basic {base64.b64encode(credentials).decode()}"
    extensions = {
        "sni_hostname": target.raw_host.decode(),  # The certificate is checked against it too.
        "timeout": httpx.Timeout(None, connect=CONNECT_SECONDS).as_dict(),
        "trace": deadline.trace,
    }
    pinned = target.copy_with(host=address)
    return httpx.Request("POST", pinned, content=body, headers=headers, extensions=extensions)


def _exchange(request: httpx.Request) -> Outcome:
    with (
        httpx.HTTPTransport(verify=_tls_context()) as transport,
        closing(transport.handle_request(request)) as response,
    ):
        start = b"" if response.is_success else _start_of_body(response)
        return answers.outcome(response.status_code, response.headers.get("Retry-After", ""), start)


def _start_of_body(response: httpx.Response) -> bytes:
    data = b""
    with suppress(httpx.TransportError):  # The status says enough.
        for chunk in response.iter_raw():
            data += chunk
            if len(data) >= MAX_ANSWER_BYTES:
                break
    return data[:MAX_ANSWER_BYTES]


@cache
def _tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _explained(error: httpx.TransportError, deadline: _Deadline) -> str:
    """Word an error without its own text, which may name the host."""
    if deadline.has_passed:
        return f"The receiver did not answer within {ANSWER_SECONDS} seconds."
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return "The receiver's certificate is not trusted, has expired or names another host."
        if isinstance(cause, ssl.SSLError):
            return "No encrypted connection could be made. Does the receiver speak HTTPS?"
        if isinstance(cause, ConnectionRefusedError):
            return "The receiver refused the connection."
    if deadline.has_started:
        return "The connection ended without a valid answer."
    return "The receiver could not be reached."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
