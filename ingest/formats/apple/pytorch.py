"""The stack that PyTorch puts in an error's text. It is a crash only if nothing caught it."""

import re
from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Frame
from ingest.formats.apple.frame_symbols import parse_symbol_into
from ingest.formats.fields.fatal_messages import fatal_message
from ingest.formats.fields.frames import HEX, module_name
from ingest.formats.unwrap import Document

MARKERS = ("(most recent call first):",)
LINE_MARKERS = (*MARKERS, "(0x")

# frame #2: torch::jit::Unpickler::run() + 68 (0x103047b0c in Example)
FRAME = re.compile(r"frame #\d{1,6}+: (?!0x)(?P<rest>[^`]++)$")
PLACE = re.compile(rf"\(0x(?P<address>{HEX}) in (?P<path>[^()]++)\)$")


def read(document: Document) -> Iterator[Crash]:
    """Take these frames in any case, as lldb's are numbered alike."""
    crashes = []
    stack: list[Frame] | None = None
    message = None
    for line in (line for line in document.unread() if line.text):
        frame = FRAME.match(line.text)
        if frame and (stack is not None or PLACE.search(line.text)):
            line.is_read = True
            if stack is not None:
                stack.append(_frame(frame["rest"]))
        elif line.text.endswith(MARKERS):
            stack = []
            if message and message.startswith("terminat"):
                crashes.append(Crash("torch", Addressing.LOADED, message=message))
                crashes[-1].exception_frames, message = stack, None
        else:
            stack, message = None, fatal_message(line.text, message)
    yield from (crash for crash in crashes if crash.exception_frames)


def _frame(text: str) -> Frame:
    if not (place := PLACE.search(text)):
        return parse_symbol_into(Frame(), text)
    frame = Frame(module=module_name(place["path"]), address=int(place["address"], 16))
    return parse_symbol_into(
        frame, text[: place.start()].strip().replace("<unknown function>", "<unknown>")
    )
