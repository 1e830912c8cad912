"""Making untrusted text safe to store or to show."""


def storable(text: str | bytes) -> str:
    """Return valid Unicode with no NUL, which is what PostgreSQL and JSON accept.

    Invalid UTF-8 comes from binaries and devices, and lone surrogates from JSON escapes.
    """
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    return data.decode(errors="replace").replace("\0", "")


def printable(text: str, replacement: str = "") -> str:
    """Drop or replace control characters, line ends and bidirectional overrides."""
    return "".join(char if char.isprintable() else replacement for char in text)


def escaped(text: str) -> str:
    """Write unprintable characters as escapes, so that they cannot control a terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
