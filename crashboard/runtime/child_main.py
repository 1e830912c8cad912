"""The entry point of the processes that `serve` supervises."""

import os
import signal
import sys
import threading
import time

from crashboard.runtime.supervisor import STOP_SECONDS


def main(role: str, *arguments: str) -> None:
    threading.Thread(target=_die_with_parent, name="lifeline", daemon=True).start()
    if role == "web":
        from crashboard.runtime.web_server import run_web

        host, port = arguments
        run_web(host, int(port))
    else:
        import django

        django.setup()
        from crashboard.runtime.worker import run_worker

        run_worker(pool="threads", with_scheduler=True)


def _die_with_parent() -> None:
    """Exit at the end of standard input, which closes when the supervisor dies or is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
