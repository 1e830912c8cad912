"""A numbered frame, as a tombstone prints it."""

import re

from ingest.crash import Frame
from ingest.formats.android.frame_parts import parse_symbol_into, set_source, symbol_in
from ingest.formats.android.vendors import bugly, crashlytics, ndk_stack
from ingest.formats.fields.frames import HEX, MISSING_ID, hex_id, mapped_frame

# #00 pc 00000000000797a8  /system/lib64/libc.so (abort+160) (BuildId: 181c3cc0)
# #00 0x0000000000089bfc /system/lib64/libc.so (abort+164)           from ndk-stack
# #00 pc 00000000000797a8 sp 0000007fccc63b20+48  /system/lib64/libc.so       from pbtombstone
NUMBERED = re.compile(
    rf"# ?(?P<number>\d{{1,6}}+)`?\s++"
    rf"(?:(?P<label>pc)\s++(?:0x)?|0x(?={HEX}\s++(?:[/<\[]|[^\s`]++(?<=\.so))))"
    rf"(?P<pc>{HEX})(?:\s++|$)"
    # The stack pointer has the frame's size after it, or a remark such as "(new map)".
    rf"(?:sp {HEX}(?:\+\d++)?(?:\([a-z ]++\))?(?:\s++|$))?"
    # The path may hold spaces: [anon:dalvik-classes.dex extracted in memory]   /memfd:jit (deleted)
    r"(?P<path>\[[^\]]*+\]|[^\s(`]*+(?:(?<!\.so)(?<!:) [^\s(\[<`][^\s(`]*+)*+)"
    r"(?: ?\(deleted\)(?:![^ (]++)?)?\s*+(?:\(offset (?:0x)?[0-9a-f]++\)\s*+)?"
)
# BuildId: 181c3cc0a1b2c3d4       with no parenthesis, only its length shows that it is whole
BARE_ID = re.compile(r"BuildId: ?(?P<id>[0-9a-f]{40}|[0-9a-f]{32}|[0-9a-f]{16})$")
#: ART compiles methods with equal code once, and prints the name of any one of them.
DEDUPED = " [DEDUPED]"


def numbered_frame(match: re.Match[str]) -> Frame:
    """Return the frame on a line that NUMBERED has matched."""
    path, rest = match["path"].rstrip(" :"), match.string[match.end() :]
    if bugly.is_function(path, rest):
        path, rest = "", match.string[match.start("path") :]
    elif not path:
        path, rest = crashlytics.split_off_path(rest)
    frame = mapped_frame(path, int(match["pc"], 16))

    routine, rest = ndk_stack.split_off_routine(rest)
    rest, source = _split_off_source(rest)
    frame.build_id, text = _split_off_build_id(rest)
    bugly_symbol = bugly.symbol_before_suffix(text)
    if bugly_symbol is not None:
        parse_symbol_into(frame, bugly_symbol)
    elif "BuildId " in text and (missing := MISSING_ID.match(text)):
        frame.build_id = hex_id(missing["id"])
    elif text:
        parse_symbol_into(frame, symbol_in(text))
    ndk_stack.add_routine(frame, routine)
    if source:
        set_source(frame, source)
    if frame.function and frame.function.endswith(DEDUPED):
        frame.name_is_doubtful = True
    return frame


def _split_off_source(text: str) -> tuple[str, str]:
    """Given symbols, Play Console adds "(SourceCode: /src/pen.cpp:17)". Return the rest and it."""
    before, _, after = text.partition("(SourceCode: ")
    source, _, rest = after.partition(")")
    return before + rest, source


def _split_off_build_id(text: str) -> tuple[str | None, str]:
    """Return the build id at the end of a frame, unless it is cut off, and the text before it."""
    before, _, after = text.partition("(BuildId:")
    digits, is_closed, _ = after.partition(")")
    build_id = None
    if is_closed:
        build_id = hex_id(digits.strip())
    elif "BuildId:" in before and (bare := BARE_ID.search(before)):
        before, build_id = before[: bare.start()], bare["id"]
    return build_id, before.rstrip(": ")
