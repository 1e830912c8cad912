"""The stacks of App Center, which have neither numbers nor addresses."""

import re
from collections.abc import Iterator
from itertools import groupby

from ingest.crash import Addressing, Crash, Frame, Platform
from ingest.formats.apple import header
from ingest.formats.apple.frame_lines import LIBRARY, is_library
from ingest.formats.apple.frame_symbols import parse_symbol_into
from ingest.formats.fields.frames import set_source
from ingest.formats.fields.prose import is_code
from ingest.formats.unwrap import Document

LINE_MARKERS = (re.compile(rf"\n(?:{LIBRARY.pattern})"), re.compile(r"\);(?<=\d\);)"))

# UIKitCore     Example.iOS
MODULE = re.compile(r"[A-Za-z][\w.+-]*+")
# Example App<tab>-[Page show] Page.m:12     libobjc.A.dylib objc_msgSend
ROW = re.compile(rf"(?P<module>{MODULE.pattern}(?:(?: \w++){{1,3}}(?=\t|  ))?)\s++(?P<symbol>\S.*)")
# Page.m:12
SOURCE = re.compile(r"(?P<file>[^:()]++):(?P<line>\d{1,7}+)$")
# -[Page show] (Page.m:12);Example App       in the issues that it files
ISSUE_ROW = re.compile(r"(?P<symbol>.+:\d{1,9}+\));(?P<module>[^;()]++)$")
#: Fewer lines that each hold two words may be chance.
MIN_ROWS = 3


def read(document: Document) -> Iterator[Crash]:
    """Read the first stack, as the crashed thread is shown above the others."""
    lines = [line for line in document.lines if line.text and not line.stamp]
    # A line that another reader took, such as a thread's title, still ends a stack.
    texts = ["" if line.is_read else line.text for line in lines]
    rows = (ISSUE_ROW.match(text) for text in texts if ");" in text)
    frames = [_issue_frame(row) for row in rows if row]
    if not (frames and any("App Center" in text for text in texts)):
        frames = next(filter(_is_stack, _runs(texts)), [])
    if frames:
        crash = Crash("appcenter", Addressing.LOADED, Platform.APPLE, frames=frames)
        kind = next((text for text in texts if header.SIGNAL.match(text)), "")
        header.set_fault(crash, kind, "")
        yield crash


def _issue_frame(row: re.Match[str]) -> Frame:
    return parse_symbol_into(Frame(module=row["module"]), row["symbol"])


def _runs(texts: list[str]) -> Iterator[list[Frame]]:
    for _, frames in groupby(_frames(texts), key=bool):
        yield list(filter(None, frames))


def _frames(texts: list[str]) -> Iterator[Frame | None]:
    """Yield each row's frame, and None for other text. A browser may put each cell on a line."""
    lines = iter(texts)
    for text in lines:
        is_cell = MODULE.fullmatch(text) and not header.SIGNAL.match(text)
        yield _frame(f"{text}\t{next(lines, '')}" if is_cell else text)


def _frame(text: str) -> Frame | None:
    if not (row := ROW.match(text)):
        return None
    frame, symbol = Frame(module=row["module"]), row["symbol"]
    *name, last = symbol.rsplit(maxsplit=1)
    if name and (source := SOURCE.match(last)):
        symbol = name[0]
        set_source(frame, source["file"], source["line"])
    return parse_symbol_into(frame, symbol) if is_code(symbol) else None


def _is_stack(frames: list[Frame]) -> bool:
    modules = {frame.module or "" for frame in frames}
    is_apple = any(is_library(module) and not module.endswith(".so") for module in modules)
    has_code = any(not (frame.function or "").isalpha() for frame in frames)
    is_listing = any(is_library(frame.function) for frame in frames)
    return len(frames) >= MIN_ROWS and len(modules) > 1 and is_apple and has_code and not is_listing
