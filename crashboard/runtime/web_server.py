"""The web server. This module leaves Django to granian's own worker processes."""

import multiprocessing
import os
import socket
import threading
from functools import partial
from typing import Any

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from crashboard import gc_tuning
from crashboard.config.limits import CRASHBOARD_MAX_SILENT_SECONDS
from crashboard.runtime import connections


def run_web(host: str, port: int, processes: int = 1) -> None:
    Granian(
        "crashboard.gateway.application:Gateway",
        address=_look_up(host)[1],
        port=port,
        interface=Interfaces.ASGINL,
        workers=processes,
        backpressure=connections.make_room(),
        # Granian would wait for ever for the first bytes, by which it tells HTTP/1 from HTTP/2.
        http=HTTPModes.http1,
        # This also ends a kept-alive connection that is idle.
        http1_settings=HTTP1Settings(header_read_timeout=CRASHBOARD_MAX_SILENT_SECONDS * 1000),
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
    ).serve(target_loader=partial(_load, port), wrap_loader=False)


def check_address(host: str, port: int) -> None:
    """Raise OSError if the address is taken. Granian would share the port silently."""
    family, address = _look_up(host)
    socket.create_server((address, port), family=family).close()


def is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True


def _look_up(host: str) -> tuple[socket.AddressFamily, str]:
    family, *_, address = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0]
    return family, str(address[0])


def _load(port: int) -> Any:
    """Prepare one of the server's processes, and return the application."""
    threading.Thread(target=_die_with_parent, name="lifeline", daemon=True).start()
    from crashboard.wsgi import application  # It sets Django up, which the gateway needs.

    # isort: split
    from crashboard.gateway.application import Gateway

    connections.drop_those_that_stop_reading(port, CRASHBOARD_MAX_SILENT_SECONDS)
    gc_tuning.reduce_collections()
    return Gateway(application)


def _die_with_parent() -> None:
    """Left alone, this process would keep the port from the server that is started next."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
