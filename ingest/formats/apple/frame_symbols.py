"""What follows a frame's address in Apple's reports: its function, offset and source line."""

import re

from ingest.crash import Frame
from ingest.formats.fields.frames import HEX, MISSING_ID, hex_id, name_frame, set_source
from ingest.formats.fields.prose import without_remark

# 0x10211c000 + 1363568     0x314e0000 + 648765 (__exceptionPreprocess + 97)
# 0x181043000 + 0x222ec  // __pthread_kill + 0x8     0x10211c000 + 1363568 main (in App) + 8
IN_IMAGE = re.compile(
    rf"(?:0x(?P<start>{HEX})|0++) \+ (?P<offset>0x{HEX}|\d{{1,19}}+)"
    r"(?:\s++(?:\((?P<enclosed>.+)\)$|(?:// )?(?P<symbol>.+)))?"
)
# 0x10211c000       only where the image starts
IMAGE_START = re.compile(r"0x[0-9a-f]{5,13}000")
# main + 128, and whatever someone has written after it
OFFSET = re.compile(rf"(?P<digits>0x{HEX}|\d{{1,19}}+)(?!\S)")
# (main.m:16)     (:-1)     (Page.swift)     (<compiler-generated>)     + [main.m : 16]
SOURCE = re.compile(
    r"(?:\(|\+ \[)(?P<file>[^():\[]*+)(?:: ?(?P<line>-?\d{1,19})(?::\d++)?"
    r"|(?<=\.swift)|(?<=\.cpp)|(?<=\.mm|\.cc)|(?<=\.[cmh])|(?<=<compiler-generated>))"
    r"[)\]](?!\S)"
)
# main (in Example App)       from atos
ATOS_MODULE = re.compile(r" \(in [^()]{1,100}+\)")
# -[NSObject+ 205168 (NSKeyValueCoding) setValue:forKey:]       from symbolicatecrash
MISPLACED_OFFSET = re.compile(r"(?<=\S)\+ \d{1,19}+ (?=\()")
# 7A70D5D4-0550-38DC-AB33-71B72AFF1F5F + 969524       since iOS 14, for an image with no symbols
UUID = re.compile(r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}")
#: Well-known functions as a Mach-O symbol table has them, with one more underscore.
RAW_SYMBOLS = {
    *("___pthread_kill", "___exceptionPreprocess", "___CFRunLoopRun", "_objc_msgSend"),
    *("__dispatch_client_callout", "__pthread_wqthread", "__pthread_body", "__platform_memmove"),
    *("___psynch_mutexwait", "___psynch_cvwait", "___ulock_wait", "_semaphore_wait_trap"),
}


def parse_symbol_into(frame: Frame, text: str) -> Frame:
    """Fill in a frame from what follows its address."""
    text = without_remark(text)
    if "[inlined]" in text:
        frame.is_inlined, text = True, text.replace("[inlined]", "").strip()
    if missing := MISSING_ID.match(text):
        frame.build_id = hex_id(missing["id"])
        return frame
    if IMAGE_START.fullmatch(text) and 0 < (frame.address or 0) - integer(text) < 1 << 32:
        frame.image_offset = (frame.address or 0) - integer(text)
        return frame
    if in_image := IN_IMAGE.match(text):
        if _is_image_start(in_image["start"] or ""):
            frame.image_offset = integer(in_image["offset"])
        text = in_image["enclosed"] or in_image["symbol"] or ""
    name = _take_offset(frame, ATOS_MODULE.sub("", _take_source(frame, text)))
    return name_frame(frame, name, MISPLACED_OFFSET.sub("", name))


def strip_symbol_underscores(frames: list[Frame]) -> None:
    """Drop the symbol table's underscore from a stack's names, as Bugsnag and Bugly leave it on."""
    if any(frame.function in RAW_SYMBOLS for frame in frames):
        for frame in frames:
            if frame.function and not frame.file:
                frame.function = frame.function.removeprefix("_")


def integer(digits: str) -> int:
    return int(digits, 16 if digits.startswith("0x") else 10)


def _is_image_start(digits: str) -> bool:
    """An image starts on a page. Some reporters print zero here, or the function's start."""
    return digits.endswith("000") and bool(digits.strip("0"))


def _take_source(frame: Frame, text: str) -> str:
    start = max(text.rfind("("), text.rfind("+ ["))
    if start < 1 or not (source := SOURCE.match(text, start)):
        return text
    set_source(frame, source["file"].strip(), source["line"])
    return text[:start].rstrip()


def _take_offset(frame: Frame, text: str) -> str:
    name, plus, rest = f" {text}".rpartition(" + ")
    if not (plus and (match := OFFSET.match(rest))):
        return text
    name, offset = name.strip(), integer(match["digits"])
    # Crashlytics and Sentry repeat the line or the address where they have no offset.
    is_filler = offset in (frame.line, frame.address) or offset >= 1 << 32
    is_uuid = bool(UUID.fullmatch(name))
    if is_uuid or name == frame.module:
        frame.build_id = hex_id(name) if is_uuid else None
        frame.image_offset = None if is_filler else offset
        return ""
    frame.function_offset = None if is_filler else offset
    return name
