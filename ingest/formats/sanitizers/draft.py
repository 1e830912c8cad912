"""A sanitizer's report while its lines are being read."""

import re
from dataclasses import dataclass, field

from ingest.formats.sanitizers import frames, lines
from ingest.formats.unwrap import Line, Stamp
from ingest.formats.unwrap.hardwrap import USUAL_WIDTHS
from ingest.formats.unwrap.log_prefixes import MAX_LINE

MAX_DIAGNOSES = 8
#: A frame that was wrapped is in at most this many more lines.
MAX_PIECES = 6


@dataclass(slots=True)
class Stack:
    #: The line above it. The stack of the error itself has none.
    heading: str | None = None
    lines: list[str] = field(default_factory=list)
    first_number: int = 0
    last_number: int = -1


@dataclass(slots=True)
class Draft:
    stamp: Stamp | None
    #: These three are None while the report's first line is missing.
    headline: str | None = None
    error: str | None = None
    pid: int | None = None
    #: For an abort, the failed assertion or uncaught exception that was printed above it.
    last_words: str | None = None
    #: "READ of size 8 at ..."
    access: str | None = None
    #: Where the error is, as UBSan's first line or a summary has it.
    place: str | None = None
    diagnoses: list[str] = field(default_factory=list)
    stack: Stack = field(default_factory=Stack)
    other_stacks: list[Stack] = field(default_factory=list)
    is_leak: bool = False
    has_summary: bool = False
    #: What the process logged before the report.
    logged: list[Line] = field(default_factory=list)
    taken: list[Line] = field(default_factory=list)
    #: How many lines have gone by since the last that was taken.
    gap: int = 0
    #: The last frame, and the lines since that may be the rest of it.
    pieces: list[str] = field(default_factory=list)
    #: What the last line break may have replaced: nothing, if a word was cut there.
    glue: str = " "

    @property
    def current(self) -> Stack:
        return self.other_stacks[-1] if self.other_stacks else self.stack

    def take(self, line: Line) -> bool:
        """Read a line below the headline. Return whether it belongs to the report."""
        text, raw = line.text, line.raw
        if text.startswith("#"):
            self.pieces = []
            if text.count("'") == 1:  # A tombstone cut its abort message off here.
                text = text.removesuffix("'")
        elif line.is_from_logcat:  # logcat wraps no line
            self.pieces = []
        is_taken = self._take(text, " " if raw[:1].isspace() else self.glue)
        is_full = len(raw) in USUAL_WIDTHS and not raw.endswith(" ")
        self.glue = "" if is_full or raw.endswith("-") else " "
        self.gap = 0 if is_taken else self.gap + 1
        return is_taken

    def _take(self, text: str, glue: str) -> bool:
        if frame := frames.FRAME.match(text):
            return self._take_frame(frame)
        if lines.HEADING.match(text):
            self.other_stacks.append(Stack(text))
        elif diagnosis := lines.DIAGNOSIS.match(text):
            self._take_diagnosis(diagnosis["text"])
        elif lines.ACCESS.match(text) and not self.stack.lines:
            self.access = text
        else:
            return self._take_rest_of_frame(text, glue)
        self.pieces = []
        return True

    def _take_frame(self, match: re.Match[str]) -> bool:
        stack, number, text = self.current, int(match["number"]), match.string
        if frames.DEBUGGERS_FRAME.search(text):
            return False
        if stack.lines and text == stack.lines[-1]:
            return True  # Xcode shows each line twice: as printed, and as logged
        is_next = number == stack.last_number + 1 and (match["address"] or self.gap <= MAX_PIECES)
        skips_frames = stack.lines and number > stack.last_number and not self.gap
        if not (is_next or skips_frames or (number >= stack.last_number and frames.is_whole(text))):
            if number == 0:
                self.other_stacks.append(Stack())  # somebody else's, with all that follows it
            return False
        if self.other_stacks and not stack.heading:
            return False
        if not stack.lines:
            stack.first_number = number
        stack.lines.append(text)
        stack.last_number, self.pieces = number, [text]
        return True

    def _take_diagnosis(self, text: str) -> None:
        if text not in self.diagnoses and len(self.diagnoses) < MAX_DIAGNOSES:
            self.diagnoses.append(text)
        if text.endswith(" in frame"):
            self.other_stacks.append(Stack("function whose stack holds the address"))

    def _take_rest_of_frame(self, text: str, glue: str) -> bool:
        """Join a frame that was wrapped, once the line comes that completes it."""
        if not 0 < len(self.pieces) <= MAX_PIECES:
            return False
        so_far = "".join(self.pieces)
        joined = so_far + glue + text
        if len(joined) > MAX_LINE or (frames.is_whole(so_far) and not _may_end_frame(text)):
            self.pieces = []
        elif frames.is_whole(joined):
            self.current.lines[-1], self.pieces = joined, [joined]
            return True
        else:
            self.pieces.append(glue + text)
        return False


def _may_end_frame(text: str) -> bool:
    """Tell whether a line is a module or a build id, which may follow a frame that looks whole."""
    return text.startswith("(") and ("+0x" in text or "BuildId:" in text)
