"""Frames that consoles, engines and people have rewritten from the tombstone's own form."""

import re

from ingest.crash import Frame
from ingest.formats.android.frame_lines import (
    NUMBERED,
    describe,
    mapped_frame,
    numbered_frame,
    set_source,
    symbol_in,
)
from ingest.formats.fields.frames import HEX, hex_id, name_frame

# /system/lib64/libc.so (abort+160, pc 7afe8)
GRAPHENE = re.compile(
    rf"(?P<path>[/<\[][^(]*+)(?:\(deleted\) )?\((?:(?P<symbol>.*), )?pc (?P<pc>{HEX})\)$"
)
# at libunity.0x3c1f2a(Native Method)     at libc.abort(abort:160)     at Unknown.000083d8(Unknown
UNITY = re.compile(
    rf"at (?P<library>[\w+-]++)\.(?:(?:0x|(?=[0-9a-f]{{8}}))(?P<pc>{HEX})(?= ?\()|(?P<symbol>.+?))"
    r" ?\((?:Native Method|Unknown Source|[^():]*+:(?P<offset>\d{1,9}))?\)$"
)
# #00 libink.so (draw+36)     #01 pc ... /system/lib64/libc.so     #02 libink.so+0x1a2c
ABRIDGED = re.compile(
    r"#(?P<number>\d{2,3}+) ++(?:pc ++(?:[^\s.\u2026]*+[.\u2026]++[0-9a-f]*+ ++)?)?"
    r"(?:(?P<path>[^\s`(]+?\.(?:so|apk|oat|odex|vdex|jar)|/(?:system|vendor)/bin/\S++|<unknown>"
    r"|linker(?:64)?|app_process\d\d|[a-z][\w.@-]*+(?= \(\S.*\+\d++\)$))"
    rf"(?:(?: *+\+| ++pc)? *+0x(?P<pc>{HEX}))?(?: ++|$))?"
)
# 0004793e  pthread_mutex_lock+2   bionic/pthread_mutex.cpp:515     v------>  Locker   locker.h:27
TABLE_ROW = re.compile(r"(?:(?P<pc>[0-9a-f]{8,16}+)|v-++>)\s++(?P<symbol>.*\S)\s++(?P<place>\S++)$")


def play_frame(text: str) -> Frame | None:
    """Return a frame as Play Console printed it until 2018: "native: pc 0001a9c6 /system/..."."""
    match = text.startswith("native: pc ") and NUMBERED.match(text.replace("native:", "#0", 1))
    return numbered_frame(match) if match else None


def graphene_frame(text: str) -> Frame | None:
    if not (match := GRAPHENE.match(text)):
        return None
    return describe(mapped_frame(match["path"].strip(), int(match["pc"], 16)), match["symbol"])


def unity_frame(text: str, *, is_expected: bool) -> Frame | None:
    """Return a native frame that Unity has dressed as a Java one, for a `java.lang.Error`."""
    if not (match := UNITY.match(text)):
        return None
    library, pc = match["library"], match["pc"]
    is_library = library.startswith("lib") and library != "libcore"
    if not ((is_library and pc) or (is_expected and (is_library or pc))):
        return None
    frame = mapped_frame(f"{library}.so" if is_library else "", int(pc, 16) if pc else None)
    if match["offset"] and ".java:" not in text:
        frame.function_offset = int(match["offset"])
    return name_frame(frame, match["symbol"])


def abridged_frame(match: re.Match[str], *, is_expected: bool) -> Frame | None:
    """Return the frame on a line that ABRIDGED has matched, unless it is prose about an issue."""
    path, rest = match["path"], match.string[match.end() :].partition("(BuildId:")[0].strip()
    symbol = rest if is_expected and rest.isidentifier() else symbol_in(rest)
    is_plain = bool(path and (symbol or not rest))
    if not (is_plain or (is_expected and (path or symbol))):
        return None
    return describe(mapped_frame(path or "", int(match["pc"], 16) if match["pc"] else None), symbol)


def table_frame(text: str) -> Frame | None:
    """Return a row of the table that the `stack` script of Android and Chromium prints."""
    if not (row := TABLE_ROW.match(text)):
        return None
    pc = int(row["pc"], 16) if row["pc"] else None
    symbol, _, build_id = row["symbol"].partition(") (BuildId: ")
    frame = Frame(address=pc, is_inlined=pc is None)
    if not set_source(frame, row["place"]):
        frame = mapped_frame(row["place"], pc)
    frame.build_id = hex_id(build_id)
    return describe(frame, symbol)
