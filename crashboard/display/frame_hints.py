"""The words for a frame's hints, which pages, the terminal and upstream reports share."""

from pathlib import PureWindowsPath

from ingest.crash import Hint, HintKind
from ingest.grouping import short_name
from symbols.base.text import truncated

MAX_BRIEF = 120
CAVEAT = (
    "Hints come from the strings and vtables of the stripped binary. "
    "They are evidence, not names, and may be wrong."
)
#: Where each kind comes from.
SOURCES = {
    HintKind.FUNCTION: "A message in its code quotes this, perhaps from a call that was inlined.",
    HintKind.FILE: "A message in its code quotes this source file.",
    HintKind.CLASS: "This class's vtable lists it as a method, which may be inherited.",
}


def brief(hint: Hint) -> str:
    """Leave out parameters and folders. A lambda's class is told only by its template arguments."""
    text = hint.text
    if hint.kind is HintKind.FUNCTION:
        text = short_name(text)
    elif hint.kind is HintKind.FILE:
        text = PureWindowsPath(text).name  # which takes both kinds of slash
    return truncated(text, MAX_BRIEF)


def in_a_line(hints: tuple[Hint, ...]) -> str:
    return ", ".join(f"{hint.kind} {brief(hint)}" for hint in hints)
