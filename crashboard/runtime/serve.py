"""What `crashboard serve` turns into once the installation is ready: a supervisor with no Django.

It only waits for its children, and would otherwise keep 50 MB of modules to do so.
"""

import os
import signal
import sys
from typing import NoReturn

from crashboard.runtime import supervisor, web_server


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
    os.execv(sys.executable, [sys.executable, "-P", "-m", __name__, *arguments])


def main(host: str, port: str, local_host: str, greeting_descriptor: str) -> None:
    with os.fdopen(int(greeting_descriptor), "rb") as pipe:
        greeting = os.fsdecode(pipe.read())
    children = [supervisor.Child("web", host, port), supervisor.Child("worker")]
    with supervisor.running(children) as stop:
        try:
            while not web_server.is_listening(local_host, int(port)) and not stop.wait(0.05):
                supervisor.restart_dead(children)
        finally:
            print(greeting, end="", flush=True)
        while not stop.wait(0.2):
            supervisor.restart_dead(children)
    print("Crashboard has stopped.")


if __name__ == "__main__":
    main(*sys.argv[1:])
