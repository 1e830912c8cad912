"""Reading the text reports of Apple, PLCrashReporter, Crashlytics and Sentry, line by line."""

import re
from collections.abc import Iterator

from ingest.crash import Crash, Frame, Thread
from ingest.formats.apple.frame_lines import parse_frame
from ingest.formats.apple.header import EXCEPTION_HEADING, HANG
from ingest.formats.apple.images import LoadedImage
from ingest.formats.apple.ips import simulated_pids
from ingest.formats.apple.text_report import line_patterns
from ingest.formats.apple.text_report.draft import Draft
from ingest.formats.apple.text_report.table_rows import take_rows
from ingest.formats.fields.fatal_messages import UNCAUGHT, VAGUE_ENDING, continued, fatal_message
from ingest.formats.fields.frames import hex_id
from ingest.formats.unwrap import Document, Line

MARKERS = ("Exception Type: ", " Crashed:", "Fatal Exception: ", "uncaught exception", ".dylib ")
LINE_MARKERS = (
    re.compile(r'\n(?:(?:= )?"|at )?\d{1,5}+[\s<\[*]'),  # a frame's number
    re.compile(r"\.[\w+]*+(?: -)? \w++ \d++(?: \w)?\n"),  # a table's cell: Page.m line 12
    re.compile(r"\(\s*+0x"),  # a stack of bare addresses
    re.compile(r"\n(?:Thread \d|0x\w++\s++-\s)"),  # a thread's heading, or an image
    re.compile(r"E(?i:xception type):"),
    re.compile(r"I(?i:ncident identifier):"),
    *("Fatal Exception: ", "atal error: ", " uncaught", "<compiler-generated>"),
    *("Application Specific Information:", "Dyld Error Message:"),
)
#: These open a report, so after a stack they open the next one.
LEADING_KEYS = {"Incident Identifier", "Process", "Exception Type", "# Platform"}
MAX_REMARKS = 40


def read(document: Document) -> Iterator[Crash]:
    reader = _Reader()
    lines = document.unread()
    rows = take_rows(lines)
    for position, line in enumerate(lines):
        if position in rows:
            reader.take_frame(rows[position].number, rows[position].frame)
        elif not line.is_read:
            line.is_read = reader.take(line)
    survivors = simulated_pids(document)
    crashes = filter(None, map(Draft.result, reader.drafts))
    return (crash for crash in crashes if crash.pid not in survivors)


class _Reader:
    def __init__(self) -> None:
        self.drafts = [Draft()]
        #: Where frames go, under a heading that announces them.
        self.stack: list[Frame] | None = None
        self.last_number = -1
        #: "remarks", "registers" or "termination", under the heading of one.
        self.section: str | None = None
        #: The last line that meant nothing, which Crashlytics uses for a thread's name.
        self.last_text = ""

    @property
    def draft(self) -> Draft:
        return self.drafts[-1]

    def take(self, line: Line) -> bool:
        """Read a line. Return True to consume it, so that later readers skip it."""
        text = line_patterns.LIST_ITEM.sub("", line.text).rstrip("| ")  # a table's empty cells
        if not text:
            if self.draft.remarks or self.draft.registers or self.section == "termination":
                self.section = None
        elif numbered := parse_frame(text, self._due_number()):
            self.take_frame(*numbered)
        elif image := line_patterns.IMAGE.match(text):
            self.draft.images.append(_image(image))
        elif header := line_patterns.FIELD.match(text):
            self._take_field(line_patterns.KEY_SPELLINGS[header["key"].casefold()], header["value"])
            return False
        elif section := line_patterns.SECTION.match(text):
            self._take_section(section)
            return not (section["fault"] or section["crashed"])
        elif thread := _thread_heading(text):
            self._take_thread(thread)
        else:
            return self._take_text(line)
        return True

    def _due_number(self) -> int | None:
        return None if self.stack is None else self.last_number + 1

    def _begin(self) -> None:
        self.drafts.append(Draft())
        self._enter(None)

    def _enter(self, stack: list[Frame] | None, section: str | None = None) -> None:
        self.stack, self.section, self.last_number = stack, section, -1

    def _take_field(self, key: str, value: str) -> None:
        draft = self.draft
        is_postscript = key == "Exception Type" and not draft.header
        if key in LEADING_KEYS and (
            key in draft.header or (draft.has_stack() and not is_postscript)
        ):
            self._begin()
        if not self.draft.has_stack() or key.startswith("Exception"):
            self.draft.header[key] = value
            if self.draft.has_stack():
                self.draft.postscript.add(key)
        if key == "# Platform":
            self.draft.format = "crashlytics"
        goes_on = key.startswith("Termination") and "SIGNAL" not in value
        self._enter(None, "termination" if goes_on and not self.draft.has_stack() else None)

    def _take_section(self, match: re.Match[str]) -> None:
        draft = self.draft
        if match["survived"]:
            self._begin()
            self.draft.is_fatal = False
        elif match["throw"] or match["exception"]:
            if not draft.is_fatal or (draft.thrown and "Exception Type" not in draft.header):
                self._begin()
            self.draft.thrown = []
            self._enter(self.draft.thrown)
            if match["exception"]:
                self._take_exception(match["exception"])
            self._take_addresses(match.string[match.end() :].strip())
        elif match["crashed"]:
            if (draft.crashed and draft.crashed.frames) or not draft.is_fatal:
                self._begin()
            self.draft.format = "crashlytics"
            self._take_crashed(match["name"])
        elif match["fault"]:
            draft.header["Fault"] = match["fault"]
        else:
            self._enter(None, match.lastgroup)

    def _take_crashed(self, name: str) -> None:
        if fault := line_patterns.TRAILING_FAULT.search(name):
            name, self.draft.header["Fault"] = name[: fault.start()].rstrip(": "), fault[0]
        self.draft.crashed = self._start_thread(None, name)

    def _take_exception(self, name: str) -> None:
        """Crashlytics gives the reason below the name, or above it as "name - reason"."""
        self.draft.format = "crashlytics"
        self.draft.header["Fatal Exception"] = name
        if reason := self.last_text.partition(f"{name} - ")[2]:
            self.draft.remarks = [reason]

    def _take_thread(self, match: re.Match[str]) -> None:
        draft, number = self.draft, match["number"]
        known = draft.threads.get(number)
        is_crashed = match["crashed"] is not None
        if (known and known.frames) or (is_crashed and draft.crashed and draft.crashed.frames):
            self._begin()
            # What was taken for a postscript to the last stack turns out to head this one.
            self.draft.header = {key: draft.header.pop(key) for key in draft.postscript}
        thread = self._start_thread(number, match["name"])
        if is_crashed:
            self.draft.crashed = thread

    def _start_thread(self, number: str | None, name: str) -> Thread:
        threads = self.draft.threads
        thread = threads.setdefault(number or f"unnumbered {len(threads)}", Thread(""))
        thread.name = name or thread.name
        self._enter(thread.frames)
        return thread

    def take_frame(self, number: int | None, frame: Frame) -> None:
        """Add a frame to the open stack, or start the next. One with no number follows on."""
        stack = self.stack
        number = self.last_number + 1 if number is None else number
        if stack and number == self.last_number and frame == stack[-1]:
            return  # threads that fail together print the same stack at once
        if stack is None or number < self.last_number:
            draft = self.draft
            has_title = line_patterns.THREAD_TITLE.match(self.last_text)
            is_thread = draft.format == "crashlytics" or has_title
            if draft.has_stack() and not (is_thread or draft.header):
                self._begin()
            name = self.last_text if self.draft.has_stack() else ""
            stack = self._start_thread(None, name).frames
        if stack and number > self.last_number + 1:
            self.draft.after_gaps.append(frame)
        self.draft.add_frame(stack, number, frame)
        self.last_number, self.last_text = number, ""

    def _take_addresses(self, text: str) -> bool:
        if match := line_patterns.BARE_ADDRESSES.match(text):
            words = match["addresses"].split()
            self.draft.thrown += [Frame(address=int(word, 16)) for word in words]
        return bool(match)

    def _take_text(self, line: Line) -> bool:
        draft, text = self.draft, line.text
        self.last_text = text
        awaits_throw = self.stack is draft.thrown and not draft.thrown
        if text.startswith("CoreSimulator "):
            draft.simulator = text
        elif not draft.has_stack() and (hang := HANG.match(text)):
            draft.hang = hang["message"]
            return False  # It may head one of Bugsnag's unnumbered stacks.
        elif self.section == "registers":
            for register in line_patterns.REGISTER.finditer(text):
                draft.registers[register["name"]] = int(register["value"], 16)
        elif self.section == "remarks" and len(draft.remarks) < MAX_REMARKS:
            draft.remarks.append(text)
        elif self._continues_termination(text):
            draft.termination_details.append(text)
            self.section = "termination"
        elif awaits_throw and self._take_addresses(text):
            pass
        elif awaits_throw and draft.format == "crashlytics":
            draft.remarks = draft.remarks or [text]
        elif not draft.has_stack() and (longer := continued(draft.fatal_message or "", text)):
            draft.fatal_message = longer
        elif words := fatal_message(text):
            self._take_fatal_message(line, words)
        else:
            if not draft.has_stack() and EXCEPTION_HEADING.match(text):
                draft.exception_heading = text
            return False
        return True

    def _continues_termination(self, text: str) -> bool:
        """The reason runs to a blank line, though a paste may have put those between its lines."""
        draft = self.draft
        if "Termination Reason" not in draft.header or draft.has_stack():
            return False
        if len(draft.termination_details) >= MAX_REMARKS or text.startswith("Terminating Process"):
            return False
        return self.section == "termination" or bool(line_patterns.TERMINATION_DETAIL.match(text))

    def _take_fatal_message(self, line: Line, words: str) -> None:
        draft = self.draft
        is_another = draft.thrown and draft.fatal_message not in (None, words)
        if words.startswith(UNCAUGHT) and (is_another or not draft.is_fatal):
            self._begin()
        if not (self.draft.fatal_message and words.endswith(VAGUE_ENDING)):
            self.draft.fatal_message = words
        if line.stamp and line.stamp.time:
            self.draft.logged_at = line.stamp.time


def _thread_heading(text: str) -> re.Match[str] | None:
    return line_patterns.THREAD.match(text) or line_patterns.ABRIDGED_THREAD.match(text)


def _image(match: re.Match[str]) -> LoadedImage:
    arch = line_patterns.IMAGE_ARCH.search(match["name"])
    start, end = int(match["start"], 16), int(match["end"], 16)
    return LoadedImage(match["path"] or "", hex_id(match["id"]), start, end, arch and arch[0])
