"""The crash dialog of GrapheneOS has a header of its own, and frames with no number."""

import re

from ingest.crash import Frame
from ingest.formats.android.draft import Draft
from ingest.formats.android.frame_parts import parse_symbol_into
from ingest.formats.fields.frames import HEX, mapped_frame

#: An alternative of `line_patterns.OPENING`.
BANNER = r"(?P<banner>type: crash$)"
# /system/lib64/libc.so (abort+160, pc 7afe8)
FRAME = re.compile(
    rf"(?P<path>[/<\[][^(]*+)(?:\(deleted\) )?\((?:(?P<symbol>.*), )?pc (?P<pc>{HEX})\)$"
)


def parse_frame(text: str) -> Frame | None:
    match = FRAME.match(text)
    if not match:
        return None
    frame = mapped_frame(match["path"].strip(), int(match["pc"], 16))
    return parse_symbol_into(frame, match["symbol"])


def version_code(draft: Draft) -> str | None:
    """Return the 42 of "package: com.example.app:42, targetSdk 34"."""
    package = draft.header.get("package", "").partition(",")[0]
    return package.partition(":")[2] or None
