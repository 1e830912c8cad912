"""Making a stranger's text safe to store or show. All three packages need that."""

from collections.abc import Callable


def storable(name: str | bytes) -> str:
    """Make a name valid UTF-8 with no NUL. LIEF returns bytes for one that is not UTF-8."""
    raw = name if isinstance(name, bytes) else name.encode(errors="replace")
    return raw.decode(errors="replace").replace("\0", "")


def printable(text: str, stand_in: str = "") -> str:
    """Drop or replace control characters, line ends and marks that turn text around."""
    return _replacing(text, lambda _: stand_in)


def escaped(text: str) -> str:
    """Spell those characters out instead, as for a terminal, which they could drive."""
    return _replacing(text, lambda char: repr(char)[1:-1])


def _replacing(text: str, stand_in: Callable[[str], str]) -> str:
    return "".join(char if char.isprintable() else stand_in(char) for char in text)
