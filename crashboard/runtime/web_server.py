"""The web server. This module leaves Django to granian's own worker processes."""

import multiprocessing
import os
import socket
import threading
from typing import Any

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from crashboard.runtime import gc_tuning

#: Most requests take a millisecond, but one with `?wait=1` holds its thread for seconds.
THREADS = 16


def run_web(host: str, port: int, processes: int = 1) -> None:
    Granian(
        "crashboard.wsgi:application",
        address=_look_up(host)[1],
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        blocking_threads=THREADS,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
    ).serve(target_loader=_load, wrap_loader=False)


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


def _load() -> Any:
    """Prepare one of the server's processes, and return the application."""
    threading.Thread(target=_die_with_parent, name="lifeline", daemon=True).start()
    from crashboard.wsgi import application

    gc_tuning.reduce_collections()
    return application


def _die_with_parent() -> None:
    """Left alone, this process would keep the port from the server that is started next."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
