"""What `crashboard serve` turns into once the installation is ready: a supervisor.

It starts afresh, so that it keeps nothing of what migrating has loaded.
"""

import os
import signal
import sys
from functools import partial
from typing import NoReturn

from crashboard.runtime import preload, supervisor, web_server

#: glibc reads these as a program starts.
MALLOC_SETTINGS = {
    # A task may run in any thread of the pool, and each would keep a heap as large as a batch.
    "MALLOC_ARENA_MAX": "1",
    # Unless these are fixed, freeing a large block lets a heap keep 64 MB that it does not use.
    "MALLOC_TRIM_THRESHOLD_": "524288",
    "MALLOC_MMAP_THRESHOLD_": "2097152",
}


def take_over(host: str, port: int, local_host: str, greeting: str) -> NoReturn:
    """Replace this process, which keeps its id. `greeting` is printed once the port is open."""
    # It may hold the only copy of the password: no argument shows it, and no signal loses it.
    signal.pthread_sigmask(signal.SIG_BLOCK, supervisor.STOP_SIGNALS)
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(os.fsencode(greeting))
    os.set_inheritable(reading, True)
    sys.stdout.flush()
    sys.stderr.flush()
    arguments = [host, str(port), local_host, str(reading)]
    command = [sys.executable, "-P", "-m", __name__, *arguments]
    os.execve(sys.executable, command, MALLOC_SETTINGS | os.environ)


def main(host: str, port: str, local_host: str, greeting_descriptor: str) -> None:
    with os.fdopen(int(greeting_descriptor), "rb") as pipe:
        greeting = os.fsdecode(pipe.read())
    if supervisor.FORKS:
        preload.load_application()
    children = [
        supervisor.Child("web", partial(web_server.run_web, host, int(port))),
        supervisor.Child("worker", _run_worker),
    ]
    with supervisor.running(children) as stop:
        try:
            while not web_server.is_listening(local_host, int(port)) and not stop.wait(0.05):
                supervisor.restart_dead(children)
        finally:
            print(greeting, end="", flush=True)
        while not stop.wait(0.2):
            supervisor.restart_dead(children)
    print("Crashboard has stopped.")


def _run_worker() -> None:
    if not supervisor.FORKS:
        preload.load_application()
    preload.load_worker()
    from crashboard.runtime.worker import run_worker  # It needs Django to be set up.

    run_worker(pool="threads", with_scheduler=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
