"""A frame as a tombstone prints it, with what consoles and ndk-stack add to it."""

import re
from collections import defaultdict

from ingest.crash import Frame, InlinedCall
from ingest.formats.fields.frames import (
    HEX,
    MAX_FUNCTION_SIZE,
    MISSING_ID,
    base_name,
    hex_id,
    name_frame,
)
from symbols.binaries.demangle.names import demangle

# #00 pc 00000000000797a8  /system/lib64/libc.so (abort+160) (BuildId: 181c3cc0)
# #00 0x0000000000089bfc /system/lib64/libc.so (abort+164)           from ndk-stack
NUMBERED = re.compile(
    rf"# ?(?P<number>\d{{1,6}}+)`?\s++"
    rf"(?:(?P<label>pc)\s++(?:0x)?|0x(?={HEX}\s++(?:[/<\[]|[^\s`]++(?<=\.so))))"
    rf"(?P<pc>{HEX})(?:\s++|$)"
    # The path may hold spaces: [anon:dalvik-classes.dex extracted in memory]   /memfd:jit (deleted)
    r"(?P<path>\[[^\]]*+\]|[^\s(`]*+(?:(?<!\.so)(?<!:) [^\s(\[<`][^\s(`]*+)*+)"
    r"(?: ?\(deleted\)(?:![^ (]++)?)?\s*+(?:\(offset (?:0x)?[0-9a-f]++\)\s*+)?"
)
# [armeabi-v7a::a924decc455c97eed5ca296429f4729a]       from Bugly, whose id is not the build id
BUGLY_SUFFIX = re.compile(r"\[(?:arm|x86)[\w.:-]*+\]$")
# (draw [/data/app/base.apk!libink.so])       from Crashlytics
PATH_AFTER_NAME = re.compile(r" \[(?P<path>/[^\s\[\]:]++)\](?=\))")
# BuildId: 181c3cc0a1b2c3d4       with no parenthesis, only its length shows that it is whole
BARE_ID = re.compile(r"BuildId: ?(?P<id>[0-9a-f]{40}|[0-9a-f]{32}|[0-9a-f]{16})$")
# (/src/pen.cpp:17) [armeabi]
SOURCE_FOLLOWS = re.compile(r":\d++\) \[")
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

#: Mappings that are no file. Crashlytics leaves out the first slash.
NOT_FILES = ("<", "[", "/memfd:", "memfd:", "/dev/", "???")
#: A larger pc is an address in memory, as Crashlytics once printed it.
MAX_IMAGE_SIZE = 1 << 31


def numbered_frame(match: re.Match[str]) -> Frame:
    """Return the frame on a line that NUMBERED has matched."""
    path, rest = match["path"].rstrip(" :"), match.string[match.end() :]
    if "/" not in path and _is_function(path, rest):
        path, rest = "", match.string[match.start("path") :]
    elif not path and (inner := PATH_AFTER_NAME.search(rest)):
        path, rest = inner["path"], rest[: inner.start()] + rest[inner.end() :]
    frame = mapped_frame(path, int(match["pc"], 16))
    routine = ""
    if "Routine " in rest:
        rest, _, routine = f": {rest}".partition(": Routine ")
        rest = rest.removeprefix(": ")
    symbol, _, build_id = rest.partition("(BuildId:")
    digits, is_whole, _ = build_id.partition(")")
    if is_whole:
        frame.build_id = hex_id(digits.strip())
    elif "BuildId:" in symbol and (bare := BARE_ID.search(symbol)):
        symbol, frame.build_id = symbol[: bare.start()], bare["id"]
    symbol = symbol.rstrip(": ")
    if symbol.endswith("]") and (suffix := BUGLY_SUFFIX.search(symbol)):
        symbol = symbol[: suffix.start()].rstrip()
        describe(frame, symbol_in(symbol) or symbol)
    elif "BuildId " in symbol and (missing := MISSING_ID.match(symbol)):
        frame.build_id = hex_id(missing["id"])
    elif symbol:
        describe(frame, symbol_in(symbol))
    if routine and not routine.startswith("??"):
        _add_routine(frame, routine)
    return frame


def _is_function(path: str, rest: str) -> bool:
    """Bugly, given symbols, prints a function and its source in place of the library."""
    is_file = "." in path or path.startswith(NOT_FILES)
    return not is_file and ("::" in path or bool(SOURCE_FOLLOWS.search(rest)))


def _add_routine(frame: Frame, routine: str) -> None:
    """Add the old ndk-stack's function and source, which may leave out the function's class."""
    printed = frame.raw_function
    describe(frame, routine.partition(" (discriminator ")[0])
    if printed and f"::{frame.function}(" in demangle(printed):
        name_frame(frame, printed)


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


def mapped_frame(path: str, pc: int | None) -> Frame:
    """Return a frame in the mapping `path`, which has a module only if it is a file."""
    if not path or path.startswith(NOT_FILES):
        return Frame(path=path or None, address=pc)
    offset = pc if pc is not None and pc < MAX_IMAGE_SIZE else None
    return Frame(base_name(path) or None, path, address=pc, image_offset=offset)


def describe(frame: Frame, symbol: str | None) -> Frame:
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


def add_source(frame: Frame, function: str, source: str) -> bool:
    """Add a function and its source line, which ndk-stack lists under a frame, innermost first."""
    if not SOURCE.match(source):
        return False
    if function != "??":
        if frame.file:
            frame.inlined.append(InlinedCall(frame.function, frame.file, frame.line))
        name_frame(frame, frame.raw_function or function, function)
        set_source(frame, source)
    return True


def drop_false_offsets(frames: list[Frame]) -> None:
    """Play Console prints one large number, for a whole library, in place of function offsets."""
    suspects = defaultdict(list)
    for frame in frames:
        if frame.function_offset and frame.function_offset > MAX_FUNCTION_SIZE:
            suspects[frame.function_offset].append(frame)
    for offset, sharing in suspects.items():
        addresses = {frame.address or 0 for frame in sharing}
        if len(addresses) > 1 or offset > max(addresses):
            # One name at several places is the nearest export of a stripped library.
            is_stripped = len({frame.function for frame in sharing}) < len(addresses)
            for frame in sharing:
                frame.function_offset, frame.name_is_doubtful = None, is_stripped
