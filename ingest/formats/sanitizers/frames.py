"""A frame as the sanitizers print it."""

import re
from itertools import groupby, pairwise

from ingest.crash import Frame
from ingest.formats.fields.frames import HEX, NOT_FILES, hex_id, module_name, name_frame

# #1 0x55d1c0 in ink::Pen::draw(int) /src/pen.cpp:17:3
# #1 0x55d1c0  (/data/app/com.example-1/lib/arm64/libink.so+0x14228) (BuildId: 181c3cc0)
# #1 ink::Pen::draw(int) /src/pen.cpp:17:3 (libink.so+0x14228)                  from TSan
# ink/ink#1 0x55d1c0 in draw /src/pen.c:17               GitHub took the number for an issue's
FRAME = re.compile(
    r"(?:(?:[\w.-]++/[\w.-]++)?#|https://github\.com/[\w.-]++/[\w.-]++/(?:issues|pull)/)"
    rf"(?P<number>\d{{1,6}}+):?\s++(?!pc\b)"
    rf"(?:0x(?:[0-9a-f]*+[.\u2026]++[0-9a-f]*+|(?P<address>{HEX}))(?:\s++|$))?(?:in\s++)?"
)
# #1 0x55d1c0 in draw (pen=0x0) at pen.c:17     #1 0x55d1c0 in draw () from /lib/libink.so
DEBUGGERS_FRAME = re.compile(r" \(\)(?:$| from )| at [^:]{1,300}+:\d++$|`\S")
# +0x14228)     +0x14228       the second is cut off, or follows a function's name
OFFSET = re.compile(rf"\+0x(?P<offset>{HEX})(?P<closed>\))?$")
# Example App:arm64
SLICE = re.compile(r":(?P<arch>arm\w{0,6}|x86_64h?|i386)$")
# /src/pen.cpp:17:3     Pen.swift     <null>:190     /<compiler-generated>     ??:0:0     pen.c:?
SOURCE = re.compile(
    r"(?P<file>[^()]+?(?=:[\d?])|[^()]+\.(?:[chm]|cc|[ch]pp|[ch]xx|hh|mm|swift|rs|inc|inl|S)"
    r"|<null>|/?<compiler-generated>|\?\?)(?::(?P<line>\d{1,9}+)|:\?)?(?::\d++)?$"
)
# pen.cpp:17:3 <- here     +0x14228) [...]       the end of a frame, with more behind it
END = re.compile(
    rf"(?:\.\w{{1,5}}+:\d++(?::\d++)?|\+0x{HEX}\)|BuildId: [0-9a-f]++\))(?=\s++[^\s(])"
)
NO_SOURCES = ("<null>", "??", "<compiler-generated>")
NO_MODULE = "(<unknown module>)"
MAX_PATH = 1_000


def is_whole(text: str) -> bool:
    """Tell whether a text ends as a frame does, with its module or its source."""
    text, has_id, rest = text.partition(" (BuildId:")
    if has_id:
        return rest.endswith(")")
    offset = OFFSET.search(text[-MAX_PATH:])
    if text.endswith(NO_MODULE) or (offset and offset["closed"]):
        return True
    source = SOURCE.match(text.rpartition(" ")[2][-MAX_PATH:])
    return bool(source and source["line"] and source["file"] not in NO_SOURCES)


def parse_frame(text: str) -> Frame:
    """Return the frame on a line that FRAME matches, or in the place that a summary names."""
    frame = Frame()
    if numbered := FRAME.match(text):
        frame.address = int(numbered["address"], 16) if numbered["address"] else None
        text = text[numbered.end() :]
    if not is_whole(text) and (end := END.search(text)):
        text = text[: end.end()]
    text, _, build_id = text.partition("(BuildId:")
    if ")" in build_id:
        frame.build_id = hex_id(build_id.partition(")")[0].strip())
    text = _take_module(frame, text.rstrip().removesuffix(NO_MODULE).rstrip())
    text = _take_source(frame, text).removesuffix(" in")
    if offset := OFFSET.search(text[-MAX_PATH:]):
        frame.function_offset, text = int(offset["offset"], 16), text.removesuffix(offset[0])
    return name_frame(frame, None if text == "<null>" else text)


def _take_module(frame: Frame, text: str) -> str:
    before, opened, last_field = text.rpartition("(")
    if opened and ")" not in last_field and last_field[:1] in ("/", "B", "") and before[-1:] in " ":
        text = before.rstrip()  # The line is cut off in its module or its build id.
    offset = OFFSET.search(text[-MAX_PATH:])
    if not (offset and offset["closed"]):
        return text
    before, _, path = text.removesuffix(offset[0]).rpartition("(")
    if ")" in path and not before.endswith("  "):  # "(Example (Beta):arm64+0x1a2c)"
        start, opened, rest = before.rpartition("(")
        if opened and ")" not in rest:
            before, path = start, f"{rest}({path}"
    path = SLICE.sub("", path).strip()
    if path.startswith(NOT_FILES):
        frame.path = path
    else:
        frame.module = module_name(path.replace("\\", "/")) or None
        frame.path = path if "/" in path else None
        frame.image_offset = int(offset["offset"], 16)
    if frame.address is None:
        frame.address = int(offset["offset"], 16)
    return before.rstrip()


def _take_source(frame: Frame, text: str) -> str:
    # Only a path that is absolute shows where it starts, if it has spaces.
    for start in (text.rfind(" /") + 1, text.rfind(" ") + 1):
        place = text[start:]
        is_one_path = place.startswith("/") or " " not in place
        if is_one_path and len(place) <= MAX_PATH and (source := SOURCE.match(place)):
            if not source["file"].endswith(NO_SOURCES):
                frame.file, frame.line = source["file"], int(source["line"] or 0) or None
            return text[:start].rstrip()
    return text


def parse_stack(lines: list[str]) -> list[Frame]:
    frames = [parse_frame(line) for line in lines]
    for address, run in groupby(frames, key=lambda frame: frame.address):
        if address:
            _mark_inlined_calls(list(run))
    return frames


def _mark_inlined_calls(run: list[Frame]) -> None:
    """Frames at one address are calls inlined in the last. In a recursion the first comes again."""
    first = run[0]
    for frame, caller in pairwise(run):
        frame.is_inlined = (caller.function, caller.line) != (first.function, first.line)
        caller.build_id = caller.build_id or frame.build_id  # TSan prints it only once
