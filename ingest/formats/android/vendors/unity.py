"""Unity logs a dump of its own, and rethrows native frames as those of a `java.lang.Error`."""

import re

from ingest.crash import Frame
from ingest.formats.android.draft import Draft
from ingest.formats.fields.frames import HEX, mapped_frame, name_frame

LOG_TAGS = ("CRASH", "AndroidRuntime")
# at libunity.0x3c1f2a(Native Method)     at libc.abort(abort:160)     at Unknown.000083d8(Unknown
FRAME = re.compile(
    rf"at (?P<library>[\w+-]++)\.(?:(?:0x|(?=[0-9a-f]{{8}}))(?P<pc>{HEX})(?= ?\()|(?P<symbol>.+?))"
    r" ?\((?:Native Method|Unknown Source|[^():]*+:(?P<offset>\d{1,9}))?\)$"
)


def matches(draft: Draft) -> bool:
    return "Version" in draft.header or bool(draft.stamp and draft.stamp.tag in LOG_TAGS)


def parse_frame(text: str, draft: Draft | None) -> Frame | None:
    """Return the native frame on a line that looks like a Java one."""
    match = FRAME.match(text)
    if not match:
        return None
    library, pc = match["library"], match["pc"]
    is_library = library.startswith("lib") and library != "libcore"
    is_surely_native = is_library and pc
    may_be_native = is_library or pc
    if not (is_surely_native or (may_be_native and _expects_frames(draft))):
        return None
    frame = mapped_frame(f"{library}.so" if is_library else "", int(pc, 16) if pc else None)
    if match["offset"] and ".java:" not in text:
        frame.function_offset = int(match["offset"])
    return name_frame(frame, match["symbol"])


def _expects_frames(draft: Draft | None) -> bool:
    if draft is None or "signal" not in draft.header:
        return False
    return draft.stack is None or draft.crash.format == "unity"
