"""A frame as gdb prints it. The values of its arguments may be secrets, and are never kept."""

import re

from ingest.crash import Frame
from ingest.formats.fields.frames import HEX, module_name, name_frame, set_source
from ingest.formats.fields.prose import is_code, without_remark

# #3  0x0000fffff6b9fccc [PAC] in ...     #4  ...     0x0000fffff6b9fccc in ...       at a stop
START = re.compile(
    rf"(?:#(?P<number>\d{{1,7}}+)\s++(?!pc ))?"
    rf"(?:0x(?P<address>{HEX})(?: \[PAC\])?\s++in(?:\s++|$))?"
)
# ()     (this=0x5555, ...     (...)       but not the "()" in "std::function<void () const>"
ARGUMENTS = re.compile(
    r" \((?=\)(?!\S| const| noexcept| >)|\s*+[\w$.#@]{1,200}+=(?!=)|\.\.\.\)|<error |$)"
)
# "a (string"     41 ')'     (     )
ARGUMENT_TOKEN = re.compile(r"\"(?:[^\"\\]++|\\.)*+\"|'(?:\\.|[^'\\])'|[()]")
# at ../src/pen.cc:12     from /lib/libink.so.1
PLACE = re.compile(
    r"\s++(?:at\s++(?P<file>(?:[A-Za-z]:)?[^:=]{1,500}+):(?P<line>\d{1,9}+)"
    r"|from\s++(?:target:)?(?P<path>[^=\n]{1,500}?\.(?:so[.\d]*+|dylib|dll|DLL)(?!\S)|\S++))"
)
# #3 0x55d1 in run /src/graph.c:12:3     #4 0x55d2 in main (/bin/app+0x1234)       from a sanitizer
OTHER_TOOL = re.compile(r"\+0x[0-9a-f]++\)|(?<! at) \S++(?<=\d)$")
SIGNAL_FRAME = "<signal handler called>"
#: Names that could pass for prose.
ODD_NAMES = ("??", "operator", "non-virtual thunk", "virtual thunk")
MADE_UP_FRAMES = (SIGNAL_FRAME, "<function called from gdb>")


def parse_frame(text: str, below: list[str]) -> tuple[int | None, Frame] | None:
    """Return a line's number and frame. A long one goes on in the lines `below` it."""
    start = START.match(text)
    if not start:
        return None
    number = int(start["number"]) if start["number"] else None
    frame = Frame(address=int(start["address"], 16) if start["address"] else None)
    first = without_remark(text[start.end() :])
    if first.startswith(MADE_UP_FRAMES):
        return number, name_frame(frame, first.partition(">")[0] + ">")
    whole = " ".join([first, *below])
    arguments = ARGUMENTS.search(whole)
    if arguments and arguments.start() <= len(first):
        name = whole[: arguments.start()].strip()
        if frame.address is None and not _is_function(name):
            return None
        _set_place(frame, PLACE.match(whole, _end_of_arguments(whole, arguments.start())))
        return number, name_frame(frame, name)
    if frame.address is None or number is None or OTHER_TOOL.search(first):
        return None
    return number, _frame_without_arguments(frame, first)


def _is_function(name: str) -> bool:
    return name.startswith(ODD_NAMES) or is_code(name)


def _end_of_arguments(text: str, start: int) -> int:
    depth = 0
    for token in ARGUMENT_TOKEN.finditer(text, start):
        if token[0] == "(":
            depth += 1
        elif token[0] == ")":
            depth -= 1
            if not depth:
                return token.end()
    return len(text)


def _frame_without_arguments(frame: Frame, text: str) -> Frame:
    """Read a line that was cut off, or from which someone has removed the arguments."""
    place = PLACE.match(text, max(text.rfind(" at "), text.rfind(" from "), 0))
    _set_place(frame, place)
    name = text[: place.start()] if place else text
    # Whatever is left of the arguments must not pass for a part of the name.
    if "=" in name or name.count("(") > name.count(")"):
        name = name.partition(" (")[0]
    return name_frame(frame, name)


def _set_place(frame: Frame, place: re.Match[str] | None) -> None:
    if place and place["path"]:
        frame.module, frame.path = module_name(place["path"].replace("\\", "/")), place["path"]
    elif place:
        set_source(frame, place["file"], place["line"])
