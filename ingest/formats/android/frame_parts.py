"""The parts of a frame that every Android layout has: its function and source."""

import re

from ingest.crash import Frame
from ingest.formats.fields.frames import HEX, name_frame

# ink::Pen::draw(int)+36     draw+0x24     draw_all       with no parentheses around it
BARE_SYMBOL = re.compile(r"[A-Za-z_~][\w.$~]*+(?:::|\(|\+(?:0x)?\d)|[^\W_]*+_\w++$")
# draw+36  <-- here     draw+36 // ours
REMARK = re.compile(r" (?:<-|\u2190|// )")
# Renderer::draw() [renderer.cpp:42]     draw() (renderer.cpp:42)     draw() at /src/renderer.cpp:42
TRAILING_SOURCE = re.compile(r" (?:[\[(]|at |in )(?P<source>[^\s\[\]()]++)[\])]?$")
# /src/main/cpp/net.cpp:42:7     net.cpp:?
SOURCE = re.compile(r"(?P<file>(?:[A-Za-z]:)?[^:]++):(?:(?P<line>\d{1,9})(?::\d++)?|\?)$")
# draw+36     draw + 36     draw+0x24
OFFSET = re.compile(rf" ?(?:(?P<decimal>\d{{1,19}}+)|0x(?P<hex>{HEX}))")


def symbol_in(text: str) -> str | None:
    """Return the function, with its offset or source, in the text that follows a frame's path."""
    if not text.startswith("("):
        text = REMARK.split(text, maxsplit=1)[0].rstrip()
        return text if BARE_SYMBOL.match(text) else None
    if text.startswith(("(offset", "(BuildId", "(Missing)")):
        return None
    if text.endswith(")") and text[-2].isdigit():
        return text[1:-1]
    end = text.rfind(")")
    is_closed = text.count("(", 0, end) == text.count(")")
    return text[1:end] if end > 0 and is_closed else text[1:]  # or the line is cut off


def parse_symbol_into(frame: Frame, symbol: str | None) -> Frame:
    """Fill in a frame from "function+offset", or from a function and its source line."""
    if not symbol:
        return frame
    name, plus, offset = symbol.rpartition("+")
    if plus and (number := OFFSET.fullmatch(offset)):
        symbol = name.rstrip()
        frame.function_offset = int(number["hex"], 16) if number["hex"] else int(number["decimal"])
    elif (trailing := TRAILING_SOURCE.search(symbol)) and set_source(frame, trailing["source"]):
        symbol = symbol[: trailing.start()]
    return name_frame(frame, symbol)


def set_source(frame: Frame, text: str) -> bool:
    source = SOURCE.match(text)
    if source and source["line"] and source["file"] != "??":
        frame.file, frame.line = source["file"], int(source["line"]) or None
    return bool(source)
