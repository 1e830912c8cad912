"""Running child processes: restarting those that die, and leaving none behind."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from crashboard.runtime import reaping

logger = logging.getLogger(__name__)

#: A child that was told to stop is killed after this long.
STOP_SECONDS = 5
#: The shortest time between two starts of one child.
RESTART_SECONDS = 1
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Child:
    def __init__(self, role: str, *arguments: str) -> None:
        self.role = role
        self.command = [
            sys.executable,
            "-P",
            "-m",
            "crashboard.runtime.child_main",
            role,
            *arguments,
        ]

    def start(self) -> None:
        self.started_at = time.monotonic()
        # In a session of its own, Ctrl-C reaches it only through us, and its group can be killed.
        self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, start_new_session=True)

    def needs_restart(self) -> bool:
        is_dead = self.process.poll() is not None
        return is_dead and time.monotonic() - self.started_at > RESTART_SECONDS

    def kill(self) -> None:
        """End the child and its process group."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def restart_dead(children: Sequence[Child]) -> None:
    for child in filter(Child.needs_restart, children):
        status = child.process.returncode
        logger.warning("The %s process ended with status %s; restarting it", child.role, status)
        child.kill()
        reaping.kill_orphans(own={each.process.pid for each in children})
        child.start()


@contextmanager
def running(children: Sequence[Child]) -> Iterator[threading.Event]:
    """Start the children, yield an event that a signal to stop sets, and stop them."""
    stop = threading.Event()
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda *_: stop.set())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    reaping.adopt_orphans()
    for child in children:
        child.start()
    try:
        yield stop
    finally:
        for child in children:
            child.process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(max(0, deadline - time.monotonic()))
            child.kill()
        reaping.kill_orphans()
