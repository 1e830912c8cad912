"""Making untrusted text safe to store or to show.

The unsafe characters are listed, and all others are text. `str.isprintable` would also reject most
spaces, the joiners in Persian and in emoji, and whatever is newer than Python's Unicode tables.
"""

import re

_CONTROLS = (
    r"\x00-\x1f\x7f-\x9f"  # NUL, tab, line ends, escape and the like
    r"\u2028\u2029"  # line and paragraph separators
    r"\u202d\u202e"  # bidirectional overrides, which make "exe.txt" of "txt.exe"
    r"\ud800-\udfff"  # lone surrogates, which UTF-8 cannot encode
)
#: Phones put these around a name in right-to-left text. Left open, one reorders the rest of a line.
_EMBEDDINGS = r"\u202a-\u202c\u2066-\u2069"

_CONTROL = re.compile(f"[{_CONTROLS}]")
_UNPRINTABLE = re.compile(f"[{_CONTROLS}{_EMBEDDINGS}]")


def storable(text: str | bytes) -> str:
    """Return valid Unicode with no NUL, which is what PostgreSQL and JSON accept.

    Invalid UTF-8 comes from binaries and devices, and lone surrogates from JSON escapes.
    """
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    return data.decode(errors="replace").replace("\0", "")


def first_control(text: str) -> str | None:
    """Return the first character that has no place in a line of ordinary text."""
    match = _CONTROL.search(text)
    return match[0] if match else None


def printable(text: str, replacement: str = "") -> str:
    """Drop or replace control characters, line ends, and what reorders the text around it."""
    return _UNPRINTABLE.sub(lambda _: replacement, text)


def escaped(text: str) -> str:
    """Write unprintable characters as escapes, so that they cannot control a terminal."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def truncated(text: str, length: int) -> str:
    """Cut text that is longer than `length`, counting the ellipsis that then ends it."""
    return text if len(text) <= length else f"{text[: length - 1]}…"
