"""The line in Xcode's console that says why an app ended, where no stack was copied with it."""

import re
from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Frame, Kind, Platform, Termination
from ingest.formats.fields.fatal_messages import fatal_message
from ingest.formats.fields.frames import name_frame, set_source
from ingest.formats.unwrap import Document

MEMORY_KILL = "Message from debugger: Terminated due to memory"
MARKERS = (
    *(": Fatal error: ", "Assertion failed: ", "failed assertion `", MEMORY_KILL),
    *(": Library not loaded: ", ": Symbol not found: "),
)

LAST_WORDS = [
    re.compile(pattern)
    for pattern in (
        # Notes/Page.swift:40: Fatal error: Index out of range
        r"(?:(?P<module>\w++)/(?=[\w+-]++\.))?(?P<file>[\w/+-]++\.swift):"
        r"(?P<line>\d{1,9}): Fatal error: ",
        # Assertion failed: (size > 0), function run, file graph.c, line 7.
        r"Assertion failed: \(.+\), function (?P<function>[^,]++), file (?P<file>[^,]++), "
        r"line (?P<line>\d{1,9})",
        # -[MTLDebugDevice newBufferWithLength:options:]:670: failed assertion `length is 0'
        r"(?P<function>[-+]\[[^\]]++\]|\w++):\d{1,9}+: failed assertion `",
        # dyld[812]: Library not loaded: @rpath/Ink.framework/Ink
        r"dyld(?:\[\d++\])?: (?:Library not loaded|Symbol not found): ",
    )
]


def read(document: Document) -> Iterator[Crash]:
    """Look at every line, as other readers take these in the hope of a stack below them."""
    if not document.has_any(MARKERS):
        return
    for line in document.lines:
        if MEMORY_KILL in line.text:
            crash = _crash(None)
            crash.kind, crash.termination = Kind.MEMORY, Termination(reason="memory issue")
            yield crash
        elif words := _last_words(line.text) or _last_words(line.raw.strip()):
            crash = _crash(fatal_message(words.string))
            crash.frames = _place(words.groupdict())
            yield crash


def _last_words(text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(text) for pattern in LAST_WORDS)), None)


def _crash(message: str | None) -> Crash:
    return Crash("terminate", Addressing.LOADED, Platform.APPLE, message=message)


def _place(parts: dict[str, str]) -> list[Frame]:
    """A line of Swift's own library says nothing of who called it."""
    if not parts or parts.get("module") == "Swift":
        return []
    frame = name_frame(Frame(module=parts.get("module")), parts.get("function"))
    set_source(frame, parts.get("file"), parts.get("line"))
    return [frame]
