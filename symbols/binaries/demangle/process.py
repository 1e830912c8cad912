"""Running the native demangler in a child process, where a runaway name costs only itself.

A mangled name refers back to its own parts, so 400 characters can stand for terabytes. Only a
full parse tells such a name from an ordinary one, and native code cannot be interrupted.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path

#: Of CPU time for one name, which bounds its memory too. Real names take microseconds.
MAX_SECONDS = 0.25
#: How a name ends the child. Any other end came from outside, and says nothing of the name.
FATAL = {signal.SIGPROF, signal.SIGABRT, signal.SIGBUS, signal.SIGSEGV}


class Demangler:
    """Starts its child when first asked, and another after one has died."""

    _child: subprocess.Popen[str] | None

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def ask(self, name: str) -> tuple[str, float]:
        """Return a printable name's demangled form, or "", and the CPU seconds that it cost."""
        with self._lock:
            for _ in range(2):
                child = self._child = self._child or _start()
                try:
                    answer = _exchange(child, name)
                except BaseException:
                    self._stop(child)  # or the next name would get this one's answer
                    raise
                if answer.endswith("\n"):
                    seconds, readable = answer[:-1].split(" ", 1)
                    return readable, float(seconds)
                if -self._stop(child) in FATAL:
                    return "", MAX_SECONDS
        raise ChildProcessError("The demangler does not start, or keeps being stopped.")

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._child = None

    def _stop(self, child: subprocess.Popen[str]) -> int:
        self._child = None
        with suppress(BrokenPipeError), child:
            child.kill()
        return child.wait()


def _start() -> subprocess.Popen[str]:
    script = Path(__file__).with_name("child.py")
    packages = distribution("pydemumble").locate_file("")
    return subprocess.Popen(
        [sys.executable, "-P", "-S", script, str(MAX_SECONDS)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        env=os.environ | {"PYTHONPATH": str(packages), "PYTHONIOENCODING": "utf-8"},
        start_new_session=True,  # Ctrl-C is for the parent, whose end closes the child's input
    )


def _exchange(child: subprocess.Popen[str], name: str) -> str:
    assert child.stdin and child.stdout  # noqa: PT018
    with suppress(BrokenPipeError):
        child.stdin.write(f"{name}\n")
        child.stdin.flush()
    return str(child.stdout.readline())
