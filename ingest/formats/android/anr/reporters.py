"""An ANR as Sentry and Bugsnag show it: like an exception, with the main thread's stack."""

import re
from collections.abc import Iterator

from ingest.crash import Crash, Frame, Kind
from ingest.formats import bugsnag_sentry
from ingest.formats.android.anr.frames import JAVA_METHOD, java_frame
from ingest.formats.android.header import new_crash
from ingest.formats.fields.frames import name_frame
from ingest.formats.unwrap import Document, Line

MARKERS = ("ApplicationNotResponding", "ANR")

# io.sentry.android.core.ApplicationNotResponding: Background ANR
SENTRY = re.compile(r"(?:Caused by:? )?[\w.]{0,40}ApplicationNotResponding: (?P<message>.++)")
# ANR: Application did not respond to UI input       The reason may be on the next line.
BUGSNAG = re.compile(
    r"ANR(?: in \S++)?:?\s++(?P<message>(?:Application did not respond|Input dispatching timed out"
    r"|[eE]xecuting service |Broadcast of Intent ).*+)"
)
# Cart.kt:42 - com.example.Cart.total       in an issue that Bugsnag files
FILE_FIRST = re.compile(r"(?P<source>[\w$]++(?:\.java|\.kt)?:-?\d{1,9}) ++(?:- )?(?P<name>\S++)$")
# at jdk.internal.misc.Unsafe.park     at art::ConditionVariable::WaitHoldingLocks
NAME_ONLY = re.compile(r"at (?P<name>\S++)$")
#: The stack below one of these is an exception's, or that of some other thread.
OTHER_STACK = re.compile(r"Exception|Error\b|tid=|Thread")
#: So many lines of links and headings may stand above the stack.
MAX_PREAMBLE = 4


def read(document: Document) -> Iterator[Crash]:
    if not document.has_any(MARKERS):
        return
    hangs: list[Crash] = []
    crash, above, skipped = None, "", 0
    for line in (line for line in document.lines if line.text):
        text = line.text.replace("*", "")  # Bugsnag's heading is partly bold.
        if line.is_read:
            crash = None
        elif new := _hang(text, above):
            crash, skipped = new, 0
            hangs.append(new)
        elif crash and not _take_frame(crash, line):
            skipped += 1
            if crash.frames or skipped > MAX_PREAMBLE or OTHER_STACK.search(line.text):
                crash = None
        above = text
    yield from (hang for hang in hangs if hang.frames)


def _hang(text: str, above: str) -> Crash | None:
    """Return the hang that a line is the heading of."""
    heading = SENTRY.match(text) or BUGSNAG.match(text)
    if not heading and above.startswith("ANR") and not BUGSNAG.match(above):
        heading = BUGSNAG.match(f"{above} {text}")
    if not heading:
        return None
    crash = new_crash("anr")
    crash.kind, crash.thread_name, crash.message = Kind.HANG, "main", heading["message"]
    return crash


def _take_frame(crash: Crash, line: Line) -> bool:
    if frame := _frame(line.text):
        crash.frames.append(frame)
        line.is_read = True
    return line.is_read


def _frame(text: str) -> Frame | None:
    if native := bugsnag_sentry.frame_on(text, is_headed=True, is_next=False):
        return native[1]
    if match := FILE_FIRST.match(text):
        text = f"{match['name']}({match['source']})"
    elif match := NAME_ONLY.match(text):
        if JAVA_METHOD.fullmatch(match["name"]):
            text += "()"
        elif "(" not in text:
            return name_frame(Frame(), match["name"])
    return java_frame(text, is_from_device=False)
