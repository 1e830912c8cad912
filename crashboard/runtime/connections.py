"""What the web server needs from the OS to keep many slow connections."""

import resource
import socket
import sys
import threading
import time
from contextlib import suppress

import psutil

#: macOS refuses a higher limit, even where it reports none.
WANTED_FILES = 10_240
#: For the database, the log, indexes and the files that views open.
RESERVED_FILES = 240
#: Its socket, and a spooled body or response.
FILES_FOR_A_CONNECTION = 2
FEWEST_CONNECTIONS = 16


def make_room() -> int:
    """Raise the limit on open files, and return how many connections a process can then take."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = WANTED_FILES if hard == resource.RLIM_INFINITY else min(hard, WANTED_FILES)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return max((files - RESERVED_FILES) // FILES_FOR_A_CONNECTION, FEWEST_CONNECTIONS)


def drop_those_that_stop_reading(port: int, seconds: int) -> None:
    """Have Linux end a connection whose client takes no more of a response for this long.

    Granian has no such timeout, and offers no hook between opening its socket and serving.
    """
    if sys.platform == "linux":
        threading.Thread(target=_set_once_listening, args=(port, seconds), daemon=True).start()


def _set_once_listening(port: int, seconds: int) -> None:
    while not _descriptors(port):
        time.sleep(0.01)
    # Connections inherit the option from the listening socket, except those already accepted.
    for descriptor in _descriptors(port):
        with (
            suppress(OSError),
            socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as copy,
        ):
            copy.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, seconds * 1000)


def _descriptors(port: int) -> list[int]:
    sockets = psutil.Process().net_connections("tcp")
    return [each.fd for each in sockets if each.laddr and each.laddr.port == port]
