"""A reader of text, and the markers that spare it the texts in which it would find nothing."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ingest.crash import Crash
from ingest.formats.unwrap import Document, Line

#: A pattern should start with a literal character, or it is tried at every position.
Marker = str | re.Pattern[str]


@dataclass(frozen=True, slots=True)
class Reader:
    read: Callable[[Document], Iterable[Crash]]
    #: Of a very long log, only the parts around these strings are unwrapped.
    markers: tuple[str, ...] = ()
    #: A JSON object with one of these keys is kept whole, in `Document.objects`.
    keys: tuple[str, ...] = ()
    #: For a slow reader: it is run only if `Document.unread` has one of these, so they must cover
    #: all that it can read. Each line stands between two line breaks.
    line_markers: tuple[Marker, ...] = ()
    #: Its line markers are also sought in logcat's lines.
    reads_logcat: bool = False


def run_readers(readers: Iterable[Reader], document: Document) -> Iterator[Crash]:
    unread_text = ""
    for reader in readers:
        if reader.line_markers:
            unread_text = unread_text or _unread_text(document.unread())
            text = _unread_text(document.lines) if reader.reads_logcat else unread_text
            if not _has_marker(text, reader.line_markers):
                continue
        yield from reader.read(document)
        unread_text = ""  # It may have taken some lines.


def _unread_text(lines: list[Line]) -> str:
    texts = []
    for line in lines:
        if line.text and not line.is_read:
            texts.append(line.text)
            # A frame's number may have passed for a log's prefix: "3 | Example App | main".
            if line.stamp and not line.stamp.level:
                texts.append(line.raw)
    return "\n".join(["", *texts, ""])


def _has_marker(text: str, markers: tuple[Marker, ...]) -> bool:
    for marker in markers:
        is_there = marker in text if isinstance(marker, str) else marker.search(text)
        if is_there:
            return True
    return False
