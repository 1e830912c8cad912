"""The demangler's process, run as a script. It imports little, as every worker keeps one.

It reads a name a line, and answers each with the seconds that it took and the readable name.
`process.Demangler` is the other end.
"""

import resource
import signal
import sys
import time

import pydemumble

MAX_READABLE_LENGTH = 32_768


def readable(name: str, seconds: float) -> str:
    # Nothing handles the signal, so it ends the process even in the middle of native code.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        text: str = pydemumble.demangle(name)
    except (MemoryError, UnicodeDecodeError):  # a length may end in the middle of a character
        return ""
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return text if len(text) <= MAX_READABLE_LENGTH and text.isprintable() else ""


def main(seconds: float) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for line in sys.stdin:
        started = time.process_time()
        text = readable(line[:-1], seconds)
        sys.stdout.write(f"{time.process_time() - started:f} {text}\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main(float(sys.argv[1]))
