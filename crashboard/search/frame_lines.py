"""Recognising a frame's whole line that was pasted into a search."""

from ingest.crash import Frame
from ingest.formats.android.numbered_frames import NUMBERED, numbered_frame
from ingest.formats.apple import frame_lines as apple
from ingest.formats.apple.lldb import lines as lldb

#: A shorter number after a count and a word may be part of a message.
MIN_ADDRESS_DIGITS = 8


def read_frame(text: str) -> Frame | None:
    """Read a line of a tombstone, of lldb or of an Apple report, if it names something."""
    text = text.removeprefix("* ")
    frame = None
    if match := NUMBERED.match(text):
        frame = numbered_frame(match)
    elif lldb.FRAME.match(text) or lldb.NAVIGATOR_FRAME.match(text):
        frame = _without_number(lldb.parse_frame(text))
    elif (match := apple.FRAME.match(text)) and len(match["address"] or "") >= MIN_ADDRESS_DIGITS:
        frame = _without_number(apple.parse_frame(text))
    return frame if frame and (frame.function or frame.module) else None


def _without_number(numbered: tuple[int, Frame] | None) -> Frame | None:
    return numbered[1] if numbered else None
