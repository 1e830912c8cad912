"""The backtrace that Swift's runtime prints when a program crashes."""

import re
from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Frame, Platform, Thread
from ingest.formats.apple.frame_symbols import parse_symbol_into
from ingest.formats.fields.fatal_messages import fatal_message
from ingest.formats.fields.frames import HEX, set_source
from ingest.formats.fields.threads import thread_title
from ingest.formats.unwrap import Document

MARKERS = ("Program crashed: ",)

# *** Program crashed: Bad pointer dereference at 0x0000000000000000 ***
HEADING = re.compile(rf"Program crashed: (?P<cause>[A-Za-z -]+?) at 0x(?P<address>{HEX})")
# Thread 9 "Worker" crashed:
THREAD = re.compile(r'Thread (?P<number>\d{1,9})(?: "(?P<name>[^"]*+)")?(?P<crashed> crashed)?:$')
# 1 [inlined] [ra] 0x00007f8606c48e33 run() + 242 in App at /src/main.swift:12:5
FRAME = re.compile(
    rf"\d{{1,6}}+\s++(?P<flags>(?:\[[a-z]++\]\s++)*+)(?:0x(?P<address>{HEX})\s*+)?(?P<rest>.*)"
)
# /src/main.swift:12:5
SOURCE = re.compile(r"(?P<file>[^:]++)(?::(?P<line>\d{1,9}+))?(?::\d++)?$")
SIGNALS = {
    "Aborted": "SIGABRT",
    "Bad pointer dereference": "SIGSEGV",
    "Bus error": "SIGBUS",
    "Floating-point exception": "SIGFPE",
    "Illegal instruction": "SIGILL",
    "System trap": "SIGTRAP",
}


def read(document: Document) -> Iterator[Crash]:
    if MARKERS[0] not in document.text:
        return
    crashes: list[Crash] = []
    stack: list[Frame] | None = None
    message = None
    for line in (line for line in document.unread() if line.text):
        if heading := HEADING.search(line.text):
            crashes.append(_crash(heading, message))
            stack = message = None
        elif crashes and (thread := THREAD.match(line.text)):
            stack = _start_thread(crashes[-1], thread)
        elif stack is not None and (frame := FRAME.match(line.text)):
            stack.append(_frame(frame))
        else:
            stack = stack if line.text == "..." else None
            message = fatal_message(line.text, message)
            continue
        line.is_read = True
    for crash in crashes:
        modules = [frame.module or "" for frame in crash.frames]
        crash.platform = Platform.LINUX if any(".so" in name for name in modules) else None
        yield crash


def _crash(heading: re.Match[str], message: str | None) -> Crash:
    crash = Crash("swift", Addressing.LOADED, signal=SIGNALS.get(heading["cause"]))
    if crash.is_memory_fault:
        crash.fault_address = int(heading["address"], 16)
    else:
        crash.message = message
    return crash


def _start_thread(crash: Crash, heading: re.Match[str]) -> list[Frame]:
    if heading["crashed"]:
        crash.thread_name = heading["name"]
        return crash.frames
    crash.threads.append(Thread(thread_title(heading["number"], heading["name"])))
    return crash.threads[-1].frames


def _frame(match: re.Match[str]) -> Frame:
    frame = Frame(is_inlined="[inlined]" in match["flags"])
    frame.address = int(match["address"], 16) if match["address"] else None
    text = match["rest"]
    before, at, place = text.rpartition(" at ")
    if at and (source := SOURCE.match(place)):
        text = before
        set_source(frame, source["file"], source["line"])
    before, within, module = text.rpartition(" in ")
    if within and "(" not in module and " " not in module:  # not "closure #1 in run()"
        text, frame.module = before, module
    return parse_symbol_into(frame, text)
