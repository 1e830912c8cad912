"""Frames that someone has shortened by hand."""

import re

from ingest.crash import Frame
from ingest.formats.android.frame_parts import parse_symbol_into, symbol_in
from ingest.formats.fields.frames import HEX, mapped_frame

# #00 libink.so (draw+36)     #01 pc ... /system/lib64/libc.so     #02 libink.so+0x1a2c
ABRIDGED = re.compile(
    r"#(?P<number>\d{2,3}+) ++(?:pc ++(?:[^\s.\u2026]*+[.\u2026]++[0-9a-f]*+ ++)?)?"
    r"(?:(?P<path>[^\s`(]+?\.(?:so|apk|oat|odex|vdex|jar)|/(?:system|vendor)/bin/\S++|<unknown>"
    r"|linker(?:64)?|app_process\d\d|[a-z][\w.@-]*+(?= \(\S.*\+\d++\)$))"
    rf"(?:(?: *+\+| ++pc)? *+0x(?P<pc>{HEX}))?(?: ++|$))?"
)


def abridged_frame(match: re.Match[str], *, is_expected: bool) -> Frame | None:
    """Return the frame on a line that ABRIDGED has matched, unless it is prose about an issue."""
    path, rest = match["path"], match.string[match.end() :].partition("(BuildId:")[0].strip()
    symbol = rest if is_expected and rest.isidentifier() else symbol_in(rest)
    is_plain = bool(path and (symbol or not rest))
    if not (is_plain or (is_expected and (path or symbol))):
        return None
    return parse_symbol_into(
        mapped_frame(path or "", int(match["pc"], 16) if match["pc"] else None), symbol
    )
