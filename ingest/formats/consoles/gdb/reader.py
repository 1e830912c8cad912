"""Recognising a gdb session, and joining the frames that it wrapped."""

import re
from collections.abc import Iterator

from ingest.crash import Crash
from ingest.formats.consoles.gdb.frames import parse_frame
from ingest.formats.consoles.gdb.session import Session
from ingest.formats.consoles.gdb.to_crash import crashes_of
from ingest.formats.unwrap import Document, Line

MARKERS = ("(gdb)", "received signal SIG", "Program terminated with signal", "(LWP ")
#: Frames alone have one of the others, but so do too many lines of a long log.
LINE_MARKERS = (*MARKERS, "#0 ", ") at ", ") from ", " ?? (")

#: Xcode's navigator lists frames much as gdb does, but never prints one of these.
# (gdb)     Program received signal SIGSEGV, Segmentation fault.     Thread 2 (LWP 4123):
SURE_LINE = re.compile(r"\(gdb\)|(?:Program|Thread) .{0,150}?(?:signal \w++, [A-Z]|\(LWP \d)")
# #1  0x4005d6 in ?? ()     #1  draw (pen=0x0) at pen.c:3     #1  0x4005d6 in draw () from libink.so
SURE_FRAME = re.compile(
    r"#\d++ ++(?!pc )[^`]{1,2000}?(?:<signal handler called>|in \?\? \(\)|\w \(\) at "
    r"|\) from (?:/|\S{1,100}?\.(?:so|dll))|[\w>)] \(\w{1,80}+=)"
)
# 0x00000000004005d6 in draw () ...     draw (pen=0x0) ...       below the line of a stop
LOCATION = re.compile(r"0x[0-9a-f]++ |\S++ \((?:\)|\w++=|$)")
PROMPTS = re.compile(r"(?:\(gdb\) *+)++")
# --Type <RET> for more, q to quit, c to continue without paging--c
# ---Type <return> to continue, or q <return> to quit---
PAGER = re.compile(r"-{2,3}Type [^-]{10,80}+-{2,3}(?:[cq]$|<RET>$)?")
#: No frame's arguments are wrapped over more lines.
MAX_FRAME_LINES = 40
NOT_A_CRASH = "This is a stop in gdb at a breakpoint or for a harmless signal, not a crash."


def read(document: Document) -> Iterator[Crash]:
    lines = [line for line in document.unread() if line.raw.strip()]
    if not any(map(_is_surely_from_gdb, lines)):
        return
    session = Session()
    taken = _read_lines(session, lines)
    stops = [stop for process in session.processes for stop in process.stops]
    if not any(stop.location or stop.stacks for stop in stops):
        return
    for line in taken:
        line.is_read = True
    crashes = [crash for process in session.processes for crash in crashes_of(process)]
    if not crashes:
        document.refusal = NOT_A_CRASH
    yield from crashes


def _is_surely_from_gdb(line: Line) -> bool:
    return bool(SURE_LINE.match(line.text) or SURE_FRAME.match(line.text))


def _read_lines(session: Session, lines: list[Line]) -> list[Line]:
    """Give the lines to a session, and return those that it took."""
    texts = [PAGER.sub("", line.text).strip() for line in lines]
    taken = []
    for position, line in enumerate(lines):
        text = texts[position]
        if prompts := PROMPTS.match(text):
            session.take_prompt()
            text = text[prompts.end() :]  # With piped input, the answer follows on this line.
        may_be_frame = text.startswith("#") or (session.awaits_location and LOCATION.match(text))
        if may_be_frame and (numbered := parse_frame(text, _lines_below(texts, position))):
            session.take_frame(*numbered)
            taken.append(line)
        elif session.take(text, line.raw):
            taken.append(line)
    return taken


def _lines_below(texts: list[str], position: int) -> list[str]:
    """Return the lines over which a frame may be wrapped."""
    below = []
    for text in texts[position + 1 : position + MAX_FRAME_LINES]:
        if text.startswith(("#", "(gdb)")):
            break
        below.append(text)
    return below
