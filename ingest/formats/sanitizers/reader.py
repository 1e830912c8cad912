"""Finding sanitizers' reports in a console, a log or an abort message."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from ingest.crash import Crash
from ingest.formats import not_a_crash
from ingest.formats.fields.fatal_messages import fatal_message
from ingest.formats.fields.log import RecentLines
from ingest.formats.sanitizers import errors, frames, lines
from ingest.formats.sanitizers.draft import Draft
from ingest.formats.sanitizers.to_crash import to_bare_crash, to_crash
from ingest.formats.unwrap import Document, Line, Stamp

#: One of these is in the first and the last line of a report.
NAMES = ("Sanitizer", ": runtime error: ")
#: The others are for a report that is cut off at both ends.
MARKERS = (*NAMES, " of size ", " is located ", "irect leak of ")
FIRST_FRAME = "#0 0x"
ABORT_MESSAGE = "Abort message:"
#: The line above a report starts so.
RULE = "=" * 18
#: A shorter line is not searched for lost breaks.
MIN_COLLAPSED = 80
#: An exception's stack may stand between its message and the report of the abort.
MAX_PRINTED = 100

#: A log's tag and process, or None for lines with no prefix.
Writer = tuple[str | None, str | None] | None


def read(document: Document) -> Iterator[Crash]:
    if not document.has_any(MARKERS):
        return
    for draft in _drafts(document.lines):
        crash = to_crash(draft)
        if draft.is_leak:
            document.refusal = document.refusal or not_a_crash.LEAKS
        if crash or draft.is_leak:
            for line in draft.taken:
                # A tombstone's reader needs the line that opens its message.
                line.is_read = ABORT_MESSAGE not in line.text
        if crash:
            yield crash


def read_bare_stack(document: Document) -> Iterator[Crash]:
    """Read frames that were copied without their report, if the text holds nothing better."""
    if FIRST_FRAME not in document.text or document.objects:
        return
    if any(line.is_read and line.text for line in document.lines):
        return
    for draft in _drafts(document.lines):
        if crash := to_bare_crash(draft):
            yield crash


def read_message(message: str) -> Crash | None:
    """Return the last report in another format's abort message, if there is one."""
    if not any(marker in message for marker in NAMES):
        return None
    drafts = _drafts(Line(text.strip(), text) for text in message.splitlines())
    return next(filter(None, map(to_crash, reversed(drafts))), None)


def _drafts(text_lines: Iterable[Line]) -> list[Draft]:
    reader = _Reader()
    for line in text_lines:
        if line.is_read or not line.text:
            continue
        for piece in _with_breaks_restored(line):
            if draft := reader.take(piece):
                draft.taken.append(line)
            elif not piece.text.startswith(RULE):
                reader.note_printed(piece)
    return reader.drafts


def _with_breaks_restored(line: Line) -> list[Line]:
    """Split a line in which a report's line breaks were turned into spaces."""
    if len(line.text) < MIN_COLLAPSED or (line.is_from_logcat and " #" not in line.text):
        return [line]
    pieces = [piece.strip() for piece in lines.LOST_BREAK.split(line.text)]
    return [Line(piece, piece, line.stamp) for piece in pieces if piece] if pieces[1:] else [line]


class _Reader:
    """Sorts lines into reports. A log may hold one twice, under wrap.sh's tag and the app's."""

    def __init__(self) -> None:
        self.drafts: list[Draft] = []
        self.by_writer: dict[Writer, Draft] = {}
        self.recent = RecentLines()
        #: By the pid, what the process printed since its last report.
        self.printed: dict[str | None, deque[str]] = defaultdict(lambda: deque(maxlen=MAX_PRINTED))

    def note_printed(self, line: Line) -> None:
        """Keep a line that is no part of a report."""
        self.recent.add(line)
        self.printed[line.pid].append(line.text)

    def take(self, line: Line) -> Draft | None:
        """Read a line, and return the report that it belongs to."""
        text = line.text
        if ("Sanitizer" in text or "irect leak" in text) and (draft := self._take_named(line)):
            return draft
        if ": runtime error: " in text and (headline := lines.UBSAN_HEADLINE.search(text)):
            return self._take_ubsan_headline(line, headline)
        draft = self._current(line)
        if _opens_headless_report(text, draft):
            draft = self._begin(line)
        return draft if draft and draft.take(line) else None

    def _current(self, line: Line) -> Draft | None:
        """Return the report that a line continues."""
        if not self.drafts:
            return None
        writer, latest = _writer(line.stamp), self.drafts[-1]
        draft = self.by_writer.get(writer) if writer else latest
        if (draft is None or draft.has_summary) and _writer(latest.stamp) is None:
            draft = latest  # Android Studio gives only the first line of a long entry a prefix.
        return None if draft is None or draft.has_summary else draft

    def _begin(self, line: Line) -> Draft:
        draft = self.by_writer[_writer(line.stamp)] = Draft(line.stamp)
        draft.logged = self.recent.take(line.pid)
        self.drafts.append(draft)
        return draft

    def _take_named(self, line: Line) -> Draft | None:
        """Take the first or the last line of a report, which name the sanitizer."""
        text = line.text
        if lines.LEAK.search(text):
            draft = self._begin(line)
            draft.is_leak, draft.has_summary = True, "SUMMARY: " in text
        elif summary := lines.SUMMARY.search(text):
            draft = self._current(line) or self._begin(line)
            draft.headline = draft.headline or summary[0]
            draft.error = draft.error or errors.error_in_headline(summary["error"])
            draft.place = draft.place or summary["place"]
            draft.has_summary = True
        elif headline := lines.HEADLINE.search(text):
            draft = self._begin(line)
            draft.headline = headline[0]
            draft.error = errors.error_in_headline(headline["description"])
            printed = self.printed.pop(line.pid, ())
            if draft.error == "ABRT":
                draft.last_words = _last_words(printed)
            pid = lines.PID.search(text)
            if pid:
                draft.pid = int(pid["pid"])
            if pid and pid["pid"] != line.pid:  # Under wrap.sh's tag, that is the script's.
                draft.logged = self.recent.take(pid["pid"])
        else:
            return None
        return draft

    def _take_ubsan_headline(self, line: Line, headline: re.Match[str]) -> Draft:
        draft = self._begin(line)
        before = line.text[: headline.start()].rpartition(f"{ABORT_MESSAGE} '")[2]
        draft.place = before if before.startswith(("/", "(")) else before.rpartition(" ")[2]
        draft.headline = draft.place + headline[0]
        draft.error = errors.error_of_ubsan(headline["description"])
        return draft


def _last_words(printed: Iterable[str]) -> str | None:
    words = None
    for text in printed:
        words = fatal_message(text, words)
    return words


def _writer(stamp: Stamp | None) -> Writer:
    return (stamp.tag, stamp.pid) if stamp and (stamp.level or stamp.time) else None


def _opens_headless_report(text: str, current: Draft | None) -> bool:
    """Tell whether a line is the first of a report whose top is cut off."""
    if lines.ACCESS.match(text):
        return current is None or current.access not in (None, text)
    if current:
        return False
    return bool(lines.HEADING.match(text) or (frames.FRAME.match(text) and frames.is_whole(text)))
