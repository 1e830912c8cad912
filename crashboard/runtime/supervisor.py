"""Running child processes: restarting those that die, and leaving none behind."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from crashboard.runtime import reaping

logger = logging.getLogger(__name__)

#: A child that was told to stop is killed after this long.
STOP_SECONDS = 5
#: The shortest time between two starts of one child.
RESTART_SECONDS = 1
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
#: Forked children share what the supervisor has loaded. The libraries of macOS do not bear that.
FORKS = sys.platform == "linux"
_Process = multiprocessing.context.ForkProcess if FORKS else multiprocessing.context.SpawnProcess


class Child:
    def __init__(self, role: str, run: Callable[[], None]) -> None:
        self.role = role
        self.run = run

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.process = _Process(target=_run_child, args=(self.role, self.run, os.getpid()))
        self.process.start()

    def needs_restart(self) -> bool:
        is_dead = not self.process.is_alive()
        return is_dead and time.monotonic() - self.started_at > RESTART_SECONDS

    def kill(self) -> None:
        """End the child and its process group."""
        self.process.kill()
        if self.process.pid:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()


def _run_child(role: str, run: Callable[[], None], parent_id: int) -> None:
    # In a session of its own, Ctrl-C reaches it only through us, and its group can be killed.
    os.setsid()
    _handle_stop_signals(signal.SIG_DFL)
    with suppress(OSError):  # A fork has its parent's command line, so give `top` a name to show.
        Path("/proc/self/comm").write_text(role)
    threading.Thread(target=_die_with, args=[parent_id], name="lifeline", daemon=True).start()
    run()


def _die_with(parent_id: int) -> None:
    while os.getppid() == parent_id:
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _handle_stop_signals(handler: Callable[..., None] | signal.Handlers) -> None:
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, handler)


def restart_dead(children: Sequence[Child]) -> None:
    for child in filter(Child.needs_restart, children):
        status = child.process.exitcode
        logger.warning("The %s process ended with status %s; restarting it", child.role, status)
        child.kill()
        reaping.kill_orphans(own={each.process.pid for each in children})
        child.start()


@contextmanager
def running(children: Sequence[Child]) -> Iterator[threading.Event]:
    """Start the children, yield an event that a signal to stop sets, and stop them."""
    stop = threading.Event()
    _handle_stop_signals(lambda *_: stop.set())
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
            child.process.join(max(0, deadline - time.monotonic()))
            child.kill()
        reaping.kill_orphans()
