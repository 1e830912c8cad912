"""The unnumbered stacks that Bugsnag and Sentry show, and write into the issues that they file."""

import re
from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Frame, Kind, Platform
from ingest.formats.apple.frame_symbols import parse_symbol_into, strip_symbol_underscores
from ingest.formats.fields.frames import HEX, mapped_frame, module_name, name_frame
from ingest.formats.fields.os_versions import ANDROID
from ingest.formats.fields.prose import is_code
from ingest.formats.unwrap import Document

MARKERS = ("EXC_BAD_", ".so:")
LINE_MARKERS = (
    re.compile(r"\n(?:Crashed: |SIG|EXC_|\**+(?:(?:Fatal )?App Hang|NS))"),  # a heading
    re.compile(r"\.(?:so|apk|oat|odex|vdex|jar):\d"),  # These frames need none.
    *("app_process", "+0x"),
)

# SIGABRT Abort program     EXC_BAD_ACCESS: Attempted to dereference     SIGSEGV in **MainActivity**
# **App Hang** in **Page.m:64**     NSRangeException: index 3 beyond bounds
HEADING = re.compile(
    r"(?:Crashed: (?:Thread[ #\d]*+:? *+)?)?"
    r"(?:(?P<signal>SIG[A-Z]{2,6}+)|(?P<exception>EXC_[A-Z_]++)"
    r"|\**+(?:(?P<hang>(?:Fatal )?App Hang(?:ing)?)|(?P<thrown>NS[A-Za-z]{1,60}Exception)))\b"
)
# Attempted to dereference garbage pointer 0x34d5965d0.     KERN_INVALID_ADDRESS at 0x10.
FAULT_ADDRESS = re.compile(
    rf"(?:garbage pointer|KERN_[A-Z_]{{1,30}}+ at|SIGSEGV|SIGBUS) ++0x(?P<address>{HEX})"
)
# /system/lib64/libc.so:472112 abort     /usr/lib/libobjc.A.dylib:0 - _objc_release
BUGSNAG_FRAME = re.compile(
    r"(?P<place>[^\s:]++):(?P<number>\d{1,19}+)(?::\d++)?(?: ++(?:- )?(?P<name>.+))?$"
)
# Frameworks/UIKit.framework/UIKit UIApplicationMain     Example main       from Bugsnag for iOS
BUGSNAG_IMAGE_FRAME = re.compile(r"(?P<place>[\w/][^\s:]*+)[ :](?P<name>\S.*)")
# at bsg_unwind_stack(/data/app/lib/arm/libbugsnag-ndk.so:26862)     at draw(renderer.cpp:62)
JAVA_STYLE_FRAME = re.compile(
    r"at (?P<name>.+)\((?P<place>(?:[A-Z]:)?[^():]++):(?P<number>\d{1,19}+)\)$"
)
# draw(int) at ??:?     draw(int) at /src/renderer.cpp:62       as addr2line prints a frame
ADDR2LINE_FRAME = re.compile(r"(?P<name>\S.*) at (?P<place>[^\s:]++):(?:\?|(?P<line>\d{1,9}))$")
# at (Missing)()     at abort()       from Crashlytics for Android, before 2021
PLACELESS_FRAME = re.compile(r"at (?P<name>.+)\(\)$")
# File "Model.swift", line 395, in run     ?, in _platform_strlen
SENTRY_FRAME = re.compile(
    r'(?:\?|File "(?P<file>[^"]++)"(?:, line (?P<line>\d{1,9}))?), in (?P<name>.+)'
)
# libobjc.A     0x187152bbc  lookUpImpOrForward     example-long-app-name0x100116c90  main
SENTRY_ADDRESS_FRAME = re.compile(
    r"(?P<module>[^\s:]++(?: [^\s:]++){0,3}?(?=\s)|[^\s:]{20,99}?)"
    rf"\s*+0x(?P<address>{HEX})\s\s"
)
# libc     +0x060040  __vfprintf     and from Bugsnag: libc.so +0x8921c  syscall
SENTRY_OFFSET_FRAME = re.compile(
    rf"(?P<module>[^\s:]++)(?:(?<=\.so)|(?=\s++\+0x[0-9a-f]{{6}}))\s++\+0x(?P<offset>{HEX})\s++"
)
# /usr/lib/libobjc.A.dylib     Frameworks/UIKit.framework/UIKit
APPLE_IMAGE = re.compile(r"/(?:usr/lib|System|private|var)/|(?:Private)?Frameworks/")

ANDROID_IMAGES = (".so", ".apk", ".oat", ".odex", ".vdex", ".jar", "app_process32", "app_process64")
SOURCE_FILES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".m", ".mm", ".rs", ".swift", ".S")
#: So many lines of message and links may stand between a heading and its stack.
MAX_PREAMBLE = 8


def read(document: Document) -> Iterator[Crash]:
    crash: Crash | None = None
    distance = 0
    for line in (line for line in document.unread() if line.text):
        text = line.text
        distance += 1
        is_headed = crash is not None and distance <= MAX_PREAMBLE
        is_next = bool(crash and crash.frames and distance == 1 and line.raw[0].isspace())
        if heading := HEADING.match(text):
            yield from _finished(crash)
            crash, distance = _headed_crash(heading), 0
        elif found := frame_on(text, is_headed=is_headed, is_next=is_next):
            if crash is None or not is_headed:
                yield from _finished(crash)
                crash = Crash("bugsnag", Addressing.LOADED)
            crash.format, frame = found
            crash.frames.append(frame)
            distance, line.is_read = 0, True
        if crash and not crash.frames and (fault := FAULT_ADDRESS.search(text)):
            crash.fault_address = int(fault["address"], 16)
    yield from _finished(crash)


def _headed_crash(heading: re.Match[str]) -> Crash:
    crash = Crash("bugsnag", Addressing.LOADED, None if heading["signal"] else Platform.APPLE)
    crash.signal, crash.exception = heading["signal"], heading["exception"]
    if heading["hang"]:
        crash.kind = Kind.HANG
    elif heading["thrown"]:
        is_linked = heading.string.startswith("** in ", heading.end())  # a place, and no reason
        crash.message = heading["thrown"] if is_linked else heading.string
    return crash


def _finished(crash: Crash | None) -> Iterator[Crash]:
    if not (crash and crash.frames):
        return
    strip_symbol_underscores(crash.frames)
    modules = [frame.module or "" for frame in crash.frames]
    if crash.format == "crashlytics" or any(name.endswith(ANDROID_IMAGES) for name in modules):
        crash.platform, crash.os_name = Platform.ANDROID, ANDROID
        crash.addressing = Addressing.ELF
    elif any(module.endswith(".dylib") for module in modules):
        crash.platform = Platform.APPLE
    yield crash


def frame_on(text: str, *, is_headed: bool, is_next: bool) -> tuple[str, Frame] | None:
    """Return a line's format and frame. Only an Android library is trusted with no heading."""
    if match := BUGSNAG_FRAME.match(text) or JAVA_STYLE_FRAME.match(text):
        place, number = match["place"], int(match["number"])
        if place.endswith(ANDROID_IMAGES) and (is_headed or place.startswith("/")):
            frame = mapped_frame(place, number)
        elif is_headed and place.endswith(SOURCE_FILES):
            frame = Frame(file=place, line=number or None)
        elif is_headed and (APPLE_IMAGE.match(place) or is_next):
            frame = Frame(module=module_name(place), path=place)
        else:
            return None
        name = match["name"] or ""
        # Crashlytics repeats the line where an offset would stand: at draw + 62(renderer.cpp:62)
        if frame.line and name.endswith(repeated := f" + {number}"):
            return "crashlytics", name_frame(frame, name.removesuffix(repeated))
        return "bugsnag", name_frame(frame, match["name"])
    if is_headed and (match := ADDR2LINE_FRAME.match(text)):
        if match["place"] == "??":
            return "bugsnag", name_frame(Frame(), match["name"])
        if match["place"].endswith(SOURCE_FILES) and is_code(match["name"]):
            frame = Frame(file=match["place"], line=int(match["line"] or 0) or None)
            return "bugsnag", name_frame(frame, match["name"])
    if is_headed and (match := PLACELESS_FRAME.match(text)):
        return "crashlytics", name_frame(Frame(), match["name"])
    if found := _sentry_frame(text, is_headed=is_headed):
        return found
    if is_headed and (match := BUGSNAG_IMAGE_FRAME.match(text)):
        place, name = match["place"], match["name"]
        if APPLE_IMAGE.match(place) or (is_next and is_code(name)):
            return "bugsnag", name_frame(Frame(module=module_name(place)), name)
    return None


def _sentry_frame(text: str, *, is_headed: bool) -> tuple[str, Frame] | None:
    if match := SENTRY_OFFSET_FRAME.match(text):
        frame = Frame(module=match["module"], image_offset=int(match["offset"], 16))
        return "sentry", parse_symbol_into(frame, text[match.end() :])
    if is_headed and (match := SENTRY_FRAME.match(text)):
        if (match["file"] or "").endswith(".py"):
            return None
        frame = Frame(file=match["file"], line=int(match["line"]) if match["line"] else None)
        return "sentry", name_frame(frame, match["name"])
    if is_headed and (match := SENTRY_ADDRESS_FRAME.match(text)):
        frame = Frame(module=match["module"], address=int(match["address"], 16))
        return "sentry", parse_symbol_into(frame, text[match.end() :].strip())
    return None
