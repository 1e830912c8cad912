"""Putting counts and other texts into sentences."""

from symbols.base.text import printable, truncated


def plural(count: int, one: str, many: str = "") -> str:
    """Write "1 build" or "1,200 builds". `many` is for a noun that takes more than an s."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def joined(separator: str, *parts: str | None) -> str:
    """Join the parts that are not empty."""
    return separator.join(filter(None, parts))


def one_line(text: str, limit: int) -> str:
    """Keep crash text from starting a line or a header, or from reversing the text around it."""
    return truncated(" ".join(printable(text, " ").split()), limit)
