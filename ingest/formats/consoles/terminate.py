"""The last words of a C++ or Objective-C program that did not catch an exception."""

import re
from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Platform
from ingest.formats.apple.fatal_messages import UNCAUGHT, VAGUE_ENDING, continued
from ingest.formats.consoles.writers import take_stamp
from ingest.formats.unwrap import Document, Line

MARKERS = ("libc++abi", "terminate called ", "terminating with ", "terminating due to ", UNCAUGHT)

# libc++abi: terminating due to uncaught exception of type std::out_of_range: vector
# libc++abi.dylib: terminate called throwing an exception
# terminate called after throwing an instance of 'std::out_of_range'       from libstdc++
# *** Terminating app due to uncaught exception 'NSRangeException', reason: '...'
LAST_WORDS = re.compile(
    r"(?:^|libc\+\+abi(?:\.dylib)?: |\*\*\* )(?P<message>"
    r"terminating (?:with|due to) (?:uncaught|unexpected) .*+"
    r"|(?<=: )(?:terminating$|terminate called throwing .*+|Pure virtual function called!)"
    r"|terminate called (?:after throwing an instance of '.*+|without an active exception$)"
    rf"|{UNCAUGHT} exception .*+)"
)
# Aborted (core dumped)     zsh: abort      ./app     Abort trap: 6
SHELL_NOTICE = re.compile(r"\bAborted\b|\babort {2}|Abort trap")


def read(document: Document) -> Iterator[Crash]:
    """Look at every line, as other readers take this one in the hope of a stack below it."""
    if not any(marker in document.text for marker in MARKERS):
        return
    crashes: list[Crash] = []
    #: The message of the last crash, while the next line may still go on with it.
    message = None
    for line in (line for line in document.lines if line.text):
        words = LAST_WORDS.search(line.text)
        if words and not (crashes and _only_repeats(words["message"], crashes[-1])):
            message = words["message"]
            crashes.append(_crash(message, line))
        elif message:
            if SHELL_NOTICE.search(line.text):
                crashes[-1].signal = "SIGABRT"
            message = continued(message, line.text)
            crashes[-1].message = message or crashes[-1].message
    yield from crashes


def _only_repeats(message: str, last: Crash) -> bool:
    """libc++abi's line follows that of Objective-C's runtime, and names no more than a type."""
    is_vague = message.endswith(VAGUE_ENDING) or "throwing an exception" in message
    return is_vague and (last.message or "").startswith(UNCAUGHT)


def _crash(message: str, line: Line) -> Crash:
    crash = Crash("terminate", Addressing.LOADED, message=message)
    if message.startswith(UNCAUGHT) or "libc++abi.dylib" in line.text:
        crash.platform = Platform.APPLE
    take_stamp(crash, line)
    return crash
