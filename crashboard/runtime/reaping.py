"""Stopping a process's children, including those in a session of their own, like the indexer."""

import ctypes
import sys
from collections.abc import Container
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def end_children(seconds: float) -> None:
    """Tell this process's children to stop, and give them that long."""
    children = psutil.Process().children()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.terminate()
    psutil.wait_procs(children, seconds)


def adopt_orphans() -> None:
    """Become the parent of what a killed child leaves behind. Only Linux offers that."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_orphans(own: Container[int | None] = ()) -> None:
    if sys.platform != "linux":
        return  # None are adopted, and multiprocessing has a child of its own there.
    for child in psutil.Process().children():
        if child.pid not in own:
            with suppress(psutil.NoSuchProcess):
                child.kill()
                child.wait()
