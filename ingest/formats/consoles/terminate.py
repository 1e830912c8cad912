"""The last line of a C++ program that did not catch an exception, with no stack beside it."""

import re
from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Platform
from ingest.formats.fields.fatal_messages import continued
from ingest.formats.fields.writers import take_stamp
from ingest.formats.unwrap import Document, Line

MARKERS = (
    ": terminating",
    "terminate called ",
    "terminating with un",
    "terminating due to un",
    ": terminate_handler unexpectedly",
    ": Pure virtual function called!",
)

# libc++abi: terminating due to uncaught exception of type std::out_of_range: vector
# libc++abi.dylib: terminate called throwing an exception
# libc++abi: Pure virtual function called!
# terminate called after throwing an instance of 'std::out_of_range'       from libstdc++
LAST_WORDS = re.compile(
    r"terminating (?:with|due to) (?:uncaught|unexpected) (?:foreign )?exception.*+"
    r"|(?:(?<=libc\+\+abi: )|(?<=libc\+\+abi\.dylib: ))"
    r"(?:terminat(?:ing$|e called .*+|e_handler unexpectedly .*+)|Pure virtual function called!)"
    r"|terminate called (?:after throwing an instance of '.*+|without an active exception)"
)
# Aborted (core dumped)     zsh: abort      ./app     Abort trap: 6
SHELL_NOTICE = re.compile(r"\bAborted\b|\babort {2}|Abort trap")


def read(document: Document) -> Iterator[Crash]:
    """Look at every line, as other readers take this one in the hope of a stack below it."""
    if not document.has_any(MARKERS):
        return
    crashes: list[Crash] = []
    #: The message of the last crash, while the next line may still go on with it.
    message = None
    for line in (line for line in document.lines if line.text):
        may_match = "terminat" in line.text or "Pure virtual" in line.text
        if may_match and (words := LAST_WORDS.search(line.text)):
            crashes.append(_crash(words, line))
            message = crashes[-1].message
        elif message:
            if SHELL_NOTICE.search(line.text):
                crashes[-1].signal = "SIGABRT"
            message = continued(message, line.text)
            crashes[-1].message = message or crashes[-1].message
    yield from crashes


def _crash(words: re.Match[str], line: Line) -> Crash:
    crash = Crash("terminate", Addressing.LOADED, message=words[0])
    if "`" in line.text[: words.start()]:  # A sentence quotes it, and goes on.
        crash.message = words[0].partition("`")[0]
    if "libc++abi.dylib" in line.text or "NSException" in line.text:
        crash.platform = Platform.APPLE
    take_stamp(crash, line)
    return crash
