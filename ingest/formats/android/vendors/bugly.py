"""Bugly heads a stack with the signal alone, and ends each frame with its architecture."""

import re

from ingest.formats.android.draft import Draft
from ingest.formats.android.frame_parts import symbol_in
from ingest.formats.fields.frames import NOT_FILES

# SIGSEGV(SEGV_MAPERR)
SIGNAL = re.compile(r"SIG[A-Z]{2,6}\([A-Z_]+\)")
# [armeabi-v7a::a924decc455c97eed5ca296429f4729a]       whose id is not the build id
SUFFIX = re.compile(r"\[(?:arm|x86)[\w.:-]*+\]$")
# (/src/pen.cpp:17) [armeabi]
SOURCE_FOLLOWS = re.compile(r":\d++\) \[")


def has_signal(draft: Draft) -> bool:
    """Bugly's signal line alone shows a crash: its stack may be empty."""
    return bool(SIGNAL.fullmatch(draft.header.get("summary", "")))


def is_function(path: str, rest: str) -> bool:
    """Given symbols, it prints a function and its source in place of the library's path."""
    is_file = "/" in path or "." in path or path.startswith(NOT_FILES)
    return not is_file and ("::" in path or bool(SOURCE_FOLLOWS.search(rest)))


def symbol_before_suffix(text: str) -> str | None:
    """Return the symbol of one of its frames, or None if the text lacks its suffix."""
    suffix = SUFFIX.search(text) if text.endswith("]") else None
    if not suffix:
        return None
    symbol = text[: suffix.start()].rstrip()
    return symbol_in(symbol) or symbol
