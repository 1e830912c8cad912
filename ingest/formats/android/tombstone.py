"""Tombstones as text: in a file, in logcat, or as a console or crash reporter renders them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ingest.crash import Crash, Frame
from ingest.formats.android import abridged_frames, crash_details, line_patterns, numbered_frames
from ingest.formats.android.abridge import LEFT_OUT, SEPARATOR
from ingest.formats.android.draft import CRASH_TAGS, Draft
from ingest.formats.android.draft_to_crash import is_crash, to_crash
from ingest.formats.android.header import is_notice_of
from ingest.formats.android.vendors import (
    crashlytics,
    grapheneos,
    ndk_stack,
    play_console,
    stack_script,
    unity,
    xcrash,
)
from ingest.formats.fields.log import RecentLines
from ingest.formats.unwrap import Document, Line, Stamp

QUIET_LEVELS = ("V", "D", "I", "W")


def read(document: Document) -> Iterator[Crash]:
    reader = _Reader(is_brief=document.is_brief)
    for line in document.lines:
        if line.text and not line.is_read and not (reader.in_copied_log and line.stamp):
            line.is_read = reader.take(line)
        if line.stamp and not line.is_read:
            reader.note_logged(line, line.stamp)
    return filter(None, map(to_crash, reader.drafts))


class _Reader:
    """Sorts lines into reports. In a log, each process that writes has its own."""

    def __init__(self, *, is_brief: bool) -> None:
        self.is_brief = is_brief
        self.drafts: list[Draft] = []
        self.by_writer: dict[tuple[str | None, str | None], Draft] = {}
        self.latest: Draft | None = None
        #: libc's line about the crash whose tombstone should come next.
        self.notice: Draft | None = None
        #: A tombstone file ends with a copy of the log, whose crashes are older ones.
        self.in_copied_log = False
        #: What the head of a Crashlytics download says of the crash below it.
        self.exported: dict[str, str] = {}
        #: The last line that was neither a frame nor a field.
        self.last_text = ""
        self.recent = RecentLines()

    def note_logged(self, line: Line, stamp: Stamp) -> None:
        """Keep a line of a log that is no part of a report."""
        if self.in_copied_log and self.latest:
            self.latest.copied_log.append(line)
        elif (stamp.tag, stamp.pid) not in self.by_writer:
            self.recent.add(line)

    def take(self, line: Line) -> bool:
        """Read a line. Return True to consume it, so that later readers skip it."""
        text = line.text
        if text.startswith(crash_details.HEADING):
            self._continue(line).details.append(text)
        elif "#" in text and (frame := numbered_frames.NUMBERED.search(text)):
            self._take_numbered_frame(line, frame)
        elif self._is_ordinary_logging(line) and not line_patterns.LANDMARK.search(text):
            return False
        elif match := line_patterns.OPENING.match(text):
            return self._take_opening(line, match)
        elif match := line_patterns.LANDMARK.search(text):
            self._take_landmark(line, match)
            return match[0] != "SIG"  # Other formats have such a line too.
        else:
            return self._take_other(line)
        return True

    def _is_ordinary_logging(self, line: Line) -> bool:
        """Tell whether a line is the ordinary logging of a process that has no report open."""
        stamp = line.stamp
        if stamp is None or stamp.level not in QUIET_LEVELS or stamp.tag in CRASH_TAGS:
            return False
        return (stamp.tag, stamp.pid) not in self.by_writer

    def _current(self, line: Line) -> Draft | None:
        """Return the report that a line continues."""
        stamp = line.stamp
        if not (stamp and stamp.level):
            return self.latest
        draft = self.by_writer.get((stamp.tag, stamp.pid))
        if draft is None and self.latest and self.latest.stamp is None:
            return self.latest  # the paste began in the middle of a line, or lost some prefixes
        return draft

    def _begin(self, line: Line) -> Draft:
        self.latest = draft = Draft(line.stamp, is_brief=self.is_brief)
        self.drafts.append(draft)
        draft.title_message = play_console.message_in_title(self.last_text)
        self.in_copied_log, self.last_text = False, ""
        if line.stamp:
            self.by_writer[line.stamp.tag, line.stamp.pid] = draft
        return draft

    def _continue(self, line: Line) -> Draft:
        self.latest = draft = self._current(line) or self._begin(line)
        return draft

    def _take_landmark(self, line: Line, match: re.Match[str]) -> None:
        landmark, rest = match[0], line.text[match.end() :]
        if landmark.startswith("***"):
            self._take_banner(line, landmark)
        elif landmark == "Fatal signal":
            self._take_notice(line, rest)
        elif landmark == SEPARATOR and rest == LEFT_OUT:
            self._continue(line).leave_out_thread()
        elif landmark == SEPARATOR:
            self._continue(line).start_thread("")
        elif landmark in line_patterns.THREAD_DUMP_LANDMARKS:
            self._take_thread_dump(line)
        elif "allocated by" in landmark:
            self._take_heap_heading(line, landmark)
        elif landmark == "RELADDR":
            self._take_field(line, "backtrace", "").crash.format = "stack"
        elif landmark == "SIG":
            self._take_summary(line)
        else:
            self._take_field(line, landmark.removesuffix(":"), rest.strip())

    def _take_banner(self, line: Line, banner: str) -> None:
        above = self.latest
        draft = self._begin(line)
        draft.header["banner"] = banner
        signal = play_console.signal_in_title(above) if above else None
        if above and signal is not None and not is_crash(above):
            draft.header["summary"] = signal

    def _take_notice(self, line: Line, notice: str) -> None:
        """Threads that crash along with the first log a shorter line, with no code."""
        if "code" in notice or not (self.notice and "notice" in self.notice.header):
            self.notice = self._begin(line)
            self.notice.header["notice"] = notice
            self.notice.logged = self.recent.take(line.pid)

    def _take_thread_dump(self, line: Line) -> None:
        draft = self._current(line)
        if draft and draft.open_message is not None:
            draft.continue_message(line.text)
        elif draft and not draft.header:
            draft.is_thread_dump = True  # any frames above are the end of another thread
        else:
            self._begin(line).is_thread_dump = True

    def _take_heap_heading(self, line: Line, heading: str) -> None:
        draft = self._continue(line)
        draft.start_stack(draft.crash.heap_stacks, heading.rstrip(":"))

    def _take_summary(self, line: Line) -> None:
        """Take a console's line about the signal, unless a fuller header is under way."""
        draft = self._current(line)
        if draft and draft.open_message is not None:
            draft.continue_message(line.text)
        elif not draft or draft.crash.frames or not draft.header.keys() - {"summary"}:
            self._begin(line).header = {"summary": line.text, **self.exported}
            self.exported = {}

    def _take_opening(self, line: Line, match: re.Match[str]) -> bool:
        kind, draft = match.lastgroup, self._current(line)
        value = line.text[match.end() :].strip()
        if kind == "registers":
            self._continue(line).add_registers(line.text)
        elif kind == "banner":
            self._begin(line).crash.format = "grapheneos"
        elif kind == "key":
            self._take_field(line, match["key"], value)
        elif kind == "guest":
            self._continue(line).start_guest_thread(match["guest"])
        elif kind == "total":
            self._take_field(line, "total frames", match["total"])
        elif kind == "export":
            self.exported |= crashlytics.export_field(match["export"], value)
            return False
        elif kind == "log":
            self.in_copied_log = line.stamp is None
        elif draft and draft.open_message is not None:
            draft.continue_message(line.text)
        elif kind == "summary":
            self._take_summary(line)
            return False
        elif draft:
            return _take_detail(draft, match, value)
        return kind != "thread"  # Other formats have such a heading too.

    def _take_field(self, line: Line, key: str, value: str) -> Draft:
        draft, key = self._continue(line), line_patterns.SYNONYMS.get(key, key)
        if draft.in_other_threads and key in line_patterns.THREAD_KEYS:
            if key == "pid":
                draft.start_thread(value)
            return draft
        if key == "signal" and draft.in_other_threads and not draft.stack:
            return draft  # Android 8 gives each thread the signal that stopped it for the dump.
        if draft.is_before_guest_frames() and key in ("backtrace", "total frames"):
            return draft
        if draft.ends_at(key):
            draft = self._begin(line)
        draft.add_field(key, value)
        if key == "pid":
            draft.stamp = line.stamp or draft.stamp
            draft.logged = self.recent.take(value.partition(",")[0])
            if self.notice and is_notice_of(self.notice.header.get("notice", ""), value):
                draft.header["notice"] = self.notice.header.pop("notice")
                draft.logged = self.notice.logged or draft.logged
        return draft

    def _take_numbered_frame(self, line: Line, match: re.Match[str]) -> None:
        number: int | None = int(match["number"])
        if start := match.start():
            if line.text.endswith("native: ", 0, start):
                return  # ART is listing its threads
            if number == 0 and "SIG" in line.text[:start]:  # a title with the top frame in it
                self.take(replace(line, text=line.text[:start].rstrip()))
            elif number and line.text[start - 1].isalnum():
                number = None  # GitHub took "#01" for a link to an issue, and rewrote it
        draft = self._take_frame(line, number, numbered_frames.numbered_frame(match))
        if not match["label"]:
            draft.crash.format = "ndk-stack"

    def _take_frame(self, line: Line, number: int | None, frame: Frame) -> Draft:
        draft = self._continue(line)
        # Play Console once numbered every frame #00, so only a lower number starts a new stack.
        if number is not None and number < draft.last_number and not draft.is_thread_dump:
            if crashlytics.matches(draft):
                crashlytics.start_thread(draft, draft.last_text)
            else:
                draft = self._begin(line)
        draft.add_frame(frame, number)
        return draft

    def _take_other(self, line: Line) -> bool:
        draft, text = self._current(line), line.text
        if draft and draft.open_message is not None:
            draft.continue_message(text)
        elif text[0] == "#" and (match := abridged_frames.ABRIDGED.match(text)):
            number = int(match["number"])
            is_expected = bool(draft and draft.expects(number))
            frame = abridged_frames.abridged_frame(match, is_expected=is_expected)
            if not frame:
                return self._take_remark(line, draft)
            self._take_frame(line, number, frame)
        elif found := _unnumbered_frame(text, draft):
            format, frame = found
            self._take_frame(line, None, frame).crash.format = format
        else:
            return self._take_remark(line, draft)
        return True

    def _take_remark(self, line: Line, draft: Draft | None) -> bool:
        self.last_text = line.text
        if draft is None:
            return False
        if ndk_stack.take_source_line(draft, line.text):
            return True
        draft.add_remark(line.text)
        return False


def _unnumbered_frame(text: str, draft: Draft | None) -> tuple[str, Frame] | None:
    """Return the format that a line is a frame of, and the frame."""
    if draft and draft.crash.format == "stack":
        frame = stack_script.parse_frame(text)
        return ("stack", frame) if frame else None
    if play_console.is_unknown_frame(text, draft):
        return "play", Frame()
    numbered = play_console.as_numbered_frame(text)
    if numbered and (match := numbered_frames.NUMBERED.match(numbered)):
        return "play", numbered_frames.numbered_frame(match)
    if not text.endswith(")"):
        return None
    if frame := grapheneos.parse_frame(text):
        return "grapheneos", frame
    if frame := unity.parse_frame(text, draft):
        return "unity", frame
    return None


def _take_detail(draft: Draft, match: re.Match[str], value: str) -> bool:
    """Take a line that means something only inside a report."""
    key = match["detail"]
    if match["build_id"]:
        xcrash.take_build_id(draft, match)
    elif match["thread"] and draft.crash.frames:
        crashlytics.start_thread(draft, match["thread"])
    elif key and draft.header and (key == "Cause" or not draft.crash.frames):
        draft.add_field(line_patterns.SYNONYMS.get(key, key), value)
    else:
        return bool(match["dump"])
    return True
