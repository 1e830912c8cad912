"""The numbered frames of Apple's reports, Crashlytics, Sentry and `callStackSymbols`."""

import re

from ingest.crash import Frame
from ingest.formats.apple.frame_symbols import parse_symbol_into
from ingest.formats.fields.frames import HEX, module_name, name_frame
from ingest.formats.fields.prose import is_code

# 3   Example App     0x0000000102268e70 main + 128 (main.m:16)
# 3   ???             0000000000 0 + 0
# 3   libobjc.A.dylib +0x2870 _objc_release       from Bugsnag
FRAME = re.compile(
    r"(?P<number>\d{1,5}+)\s++(?:\+ )?"
    r"(?:(?P<module>[^\s:=]++(?: [^\s:=]++){0,6}?)(?: \(\*\))?\s++)??"
    rf"(?:(?P<in_image>\+)?0x(?P<address>{HEX})|0{{8,18}}+)(?:\s++|$)(?!- ++0x)"
)
# 3   libsystem_c.dylib     abort + 124
ALIGNED_FRAME = re.compile(
    r"(?P<number>\d{1,5}+)\s++(?P<module>[A-Za-z_?][^\s:]*+(?: [\w.()-]++){0,6}?)(?:\s{2,}+|\t)"
)
# 3 libsystem_c.dylib abort + 124
SQUEEZED_FRAME = re.compile(r"(?P<number>\d{1,5}+)\s++(?P<module>[A-Za-z_?][^\s:]*+)\s++")
# 3<MyApp>  0x102268e70 main     3  [redacted]  main     3  ***  0x102268e70 main
HIDDEN_MODULE = re.compile(r"(?P<number>\d{1,5}+)\s*+(?:<[\w .-]++>|\[[\w .-]++\]|\*{3,}+)(?=\s)")
# 3   ExampleAppWithAVeryLongNameIndeed0x102268e70   main       a name that fills its column
GLUED_ADDRESS = re.compile(r"(?P<start>\d{1,5}+\s++\S{24,99}?)(?=0x[0-9a-f]{4,16}+\s)")
# abort + 124     main (main.m:16)
PLACED = re.compile(r" \+ \d|:\d{1,9}+\)$")
# 3  libink.so!draw(int) [ink.cc : 12 + 0x4]     3  libink.so + 0x1234       from Breakpad
BREAKPAD_FRAME = re.compile(
    r"(?P<number>\d{1,5}+)  (?P<module>[^\s!]++)(?:!(?P<name>.+?))?"
    rf"(?: \+ 0x(?P<offset>{HEX})| \[(?P<file>[^\s\[]++) : (?P<line>\d{{1,9}}) \+ 0x{HEX}\])$"
)
# libobjc.A.dylib     libhermes.so     CoreFoundation
LIBRARY = re.compile(
    r"lib\S++(?:(?<=\.so)|(?<=\.dylib))|(?:Core)?Foundation|UIKit(?:Core)?|AppKit|SwiftUI|dyld"
)
UNKNOWN = ("???", "<unknown>", "(null)", "(Missing)", "<translation info unavailable>")
#: Near the top of a stack, these show which thread ended the process.
ABORT_FUNCTIONS = ("abort", "__pthread_kill", "__assert_rtn", "__abort_with_payload")


def parse_frame(text: str, expected: int | None = None) -> tuple[int, Frame] | None:
    """Return a line's number and frame. Within a stack, `expected` is the number that is due."""
    if not text[:1].isdecimal():
        return None
    if expected is not None and (match := BREAKPAD_FRAME.match(text)):
        return int(match["number"]), _breakpad_frame(match)
    frame, text = Frame(), _with_plain_columns(text)
    if match := FRAME.match(text):
        if match["in_image"]:
            return int(match["number"]), _bugsnag_frame(match)
        frame.address = int(match["address"] or "0", 16)
    elif not (match := _match_without_address(text, expected)):
        return None
    symbol = text[match.end() :].rstrip('",')
    if match["module"] not in (None, *UNKNOWN):
        frame.module = module_name(match["module"]) or None
    elif symbol in UNKNOWN:
        symbol = ""
    return int(match["number"]), parse_symbol_into(frame, symbol)


def is_library(name: str | None) -> bool:
    """Tell whether a word is so surely a library's name that it marks its line as a frame."""
    return bool(LIBRARY.fullmatch(name or ""))


def is_aborting(frames: list[Frame]) -> bool:
    return any(frame.function in ABORT_FUNCTIONS for frame in frames[:4])


def _with_plain_columns(text: str) -> str:
    if hidden := HIDDEN_MODULE.match(text):
        return f"{hidden['number']}  ???  {text[hidden.end() :]}"
    if glued := GLUED_ADDRESS.match(text):
        return f"{glued['start']}  {text[glued.end() :]}"
    return text


def _match_without_address(text: str, expected: int | None) -> re.Match[str] | None:
    """With no address, other signs must tell a frame from a sentence that starts with a number."""
    if not (squeezed := SQUEEZED_FRAME.match(text)):
        return None
    symbol = text[squeezed.end() :]
    if is_library(squeezed["module"]) and is_code(symbol):
        return squeezed
    aligned = ALIGNED_FRAME.match(text)
    is_placed = bool(PLACED.search(symbol))
    if expected is None:
        return aligned if is_placed and is_code(symbol) else None
    is_due = int(squeezed["number"]) == expected and is_code(symbol)
    return aligned or (squeezed if is_placed or is_due else None)


def _bugsnag_frame(match: re.Match[str]) -> Frame:
    frame = Frame(module=match["module"], image_offset=int(match["address"], 16))
    parse_symbol_into(frame, match.string[match.end() :])
    if frame.function and not frame.file and not (frame.module or "").endswith(".so"):
        frame.function = frame.function.removeprefix("_")  # as a Mach-O symbol table has it
    return frame


def _breakpad_frame(match: re.Match[str]) -> Frame:
    frame = Frame(module=match["module"], file=match["file"])
    frame.line = int(match["line"]) if match["line"] else None
    offset = int(match["offset"], 16) if match["offset"] else None
    if match["name"]:
        frame.function_offset = offset
    else:
        frame.image_offset = offset
    return name_frame(frame, match["name"])
