"""Recognising a frame's whole line that was pasted into a search."""

import re

from ingest.crash import Frame
from ingest.formats.android.numbered_frames import NUMBERED, numbered_frame
from ingest.formats.apple import frame_lines as apple
from ingest.formats.apple.lldb import lines as lldb

#: A shorter number after a count and a word may be part of a message.
MIN_ADDRESS_DIGITS = 8
# "at com.example.Player.<init>(Player.kt:42)"    "at addToCart (app:///main.jsbundle:1:200)"
# "#0      Cart.add (package:shop/cart.dart:1:5)"
_MANAGED = re.compile(
    r"""(?:at|\#[0-9]+) \s+ (?P<function>[^\s(]+) \s?
        \( (?:[^()]+:[0-9]+ | Native\ Method | Unknown\ Source) \)""",
    re.VERBOSE,
)


def read_frame(text: str) -> Frame | None:
    """Read a line of a tombstone, lldb, an Apple report or an exception, if it names something."""
    text = text.removeprefix("* ")
    frame = None
    if match := _MANAGED.fullmatch(text):
        frame = Frame(function=match["function"])
    elif match := NUMBERED.match(text):
        frame = numbered_frame(match)
    elif lldb.FRAME.match(text) or lldb.NAVIGATOR_FRAME.match(text):
        frame = _without_number(lldb.parse_frame(text))
    elif (match := apple.FRAME.match(text)) and len(match["address"] or "") >= MIN_ADDRESS_DIGITS:
        frame = _without_number(apple.parse_frame(text))
    return frame if frame and (frame.function or frame.module) else None


def _without_number(numbered: tuple[int, Frame] | None) -> Frame | None:
    return numbered[1] if numbered else None
