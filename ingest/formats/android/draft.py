"""A tombstone while its lines are being read."""

import re
from dataclasses import dataclass, field

from ingest.crash import Crash, Frame, Thread
from ingest.formats.android.header import new_crash, thread_title
from ingest.formats.android.translation import Guest, guest_title
from ingest.formats.unwrap import Line, Stamp

#: Tags under which the system or an engine logs a crash, at any level on old versions.
CRASH_TAGS = ("DEBUG", "CRASH", "AEE", "AEE_AED", "AEE/AED", "", None)
#: These come before the stack, so after one they belong to the next report.
LEADING_KEYS = {"Build fingerprint", "ABI", "Cmdline", "pid", "signal", "backtrace", "total frames"}
MAX_MESSAGE_LINES = 100
# at android.os.Looper.loop (Looper.java:214)     at java.lang.Object.wait(Native method)
JAVA_FRAME = re.compile(r"at [a-z]\w*+\.[\w.$<>-]++ ?\(")


@dataclass(slots=True)
class Draft:
    #: The log prefix of the report's "pid:" line, or else of its first line.
    stamp: Stamp | None
    #: See `ReportLimits.is_brief`.
    is_brief: bool = False
    crash: Crash = field(default_factory=lambda: new_crash("tombstone"))
    #: The header's fields, as printed.
    header: dict[str, str] = field(default_factory=dict)
    #: Where frames go, once there are any.
    stack: list[Frame] | None = None
    last_number: int = -1
    #: The last line that was neither a frame nor a field.
    last_text: str = ""
    #: An abort message that stands above the report, with no label.
    title_message: str | None = None
    in_other_threads: bool = False
    #: How many threads `abridge` has cut from the text.
    threads_left_out: int = 0
    #: This is a dump of live threads, such as an ANR trace, or of allocations.
    is_thread_dump: bool = False
    #: The lines so far of an abort message whose closing quote is still to come.
    open_message: list[str] | None = None
    #: The frames began inside such a message, so they may be part of it.
    frames_are_quoted: bool = False
    #: By path: xCrash lists them apart from the frames.
    build_ids: dict[str, str | None] = field(default_factory=dict)
    #: What its process had logged above the report, and the log that a file has below it.
    logged: list[Line] = field(default_factory=list)
    copied_log: list[Line] = field(default_factory=list)
    #: The lines of its crash details.
    details: list[str] = field(default_factory=list)
    #: Under translation, the crashed thread's second state, once its lines have begun.
    guest: Guest | None = None
    has_translator: bool = False

    def ends_at(self, key: str) -> bool:
        """Tell whether a field cannot belong to this report."""
        if self.is_thread_dump:
            return key in ("pid", "signal", "backtrace")
        if key in self.header:
            return True
        if self.frames_are_quoted and key in ("backtrace", "total frames"):
            return False
        return key in LEADING_KEYS and bool(self.crash.frames)

    def add_field(self, key: str, value: str) -> None:
        self.close_message()
        if key == "Cause":
            self.crash.causes.append(value)
            return
        self.header[key] = value.strip("'")
        if key == "Abort message":
            self.open_message = [value.removeprefix("'")]
            if not value.startswith("'") or value[1:].endswith("'"):
                self.close_message()
        elif key == "backtrace" and self.frames_are_quoted:
            self.crash.frames, self.stack, self.last_number = [], None, -1
            self.frames_are_quoted = False

    def continue_message(self, text: str) -> None:
        if self.open_message is not None:
            self.open_message.append(text)
            if text.endswith("'") or len(self.open_message) > MAX_MESSAGE_LINES:
                self.close_message()

    def close_message(self) -> None:
        if self.open_message is not None:
            self.crash.message = "\n".join(self.open_message).removesuffix("'").strip()
            self.open_message = None

    def add_registers(self, text: str) -> None:
        self.close_message()
        if self.awaits_guest():
            self.start_guest()
        if self.guest and self.is_before_guest_frames():
            self.guest.registers |= _registers(text)
        elif self.stack is None or self.frames_are_quoted:
            self.crash.registers |= _registers(text)

    def awaits_guest(self) -> bool:
        """In a log, the guest's registers follow the host's stack with no heading."""
        if self.guest or self.in_other_threads or self.frames_are_quoted or not self.crash.frames:
            return False
        return "Guest architecture" in self.header or self.has_translator

    def is_before_guest_frames(self) -> bool:
        return self.guest is not None and self.stack is self.guest.frames and not self.stack

    def start_guest(self) -> None:
        self.guest = Guest()
        self.stack, self.last_number = self.guest.frames, -1

    def start_guest_thread(self, tid: str) -> None:
        """A file has a heading for each guest thread, which comes right after its host."""
        hosts = [thread.name for thread in self.crash.threads[-2:] if f"({tid})" in thread.name]
        if hosts or self.guest:
            title = hosts[-1] if hosts else f"Thread ({tid})"
            self.start_stack(self.crash.threads, guest_title(title))
        else:
            self.start_guest()

    def add_frame(self, frame: Frame, number: int | None) -> None:
        if self.stack is None:
            self.stack = self.crash.frames
            self.crash.starts_at_top = not number
            self.frames_are_quoted = self.open_message is not None
            self.close_message()
        self.stack.append(frame)
        self.has_translator = self.has_translator or frame.is_in_translator
        self.last_number, self.last_text = number or 0, ""

    def start_thread(self, pid_field: str) -> None:
        self.in_other_threads = True
        self.start_stack(self.crash.threads, thread_title(pid_field))

    def leave_out_thread(self) -> None:
        self.start_thread("")
        self.threads_left_out += 1

    def start_stack(self, stacks: list[Thread], name: str) -> None:
        stacks.append(Thread(name))
        self.stack, self.last_number = stacks[-1].frames, -1

    def add_remark(self, text: str) -> None:
        """Note a line that is neither a frame nor a field."""
        follows_frame = self.stack and not self.last_text
        # A crash's stack is all native, where a live thread's goes on in Java.
        if follows_frame and not self.header and JAVA_FRAME.match(text):
            self.is_thread_dump = True
        self.last_text = text

    def expects(self, number: int) -> bool:
        """Tell whether a line with this number would go on with the stack, or begin it."""
        if self.stack:
            return number > self.last_number and not self.last_text
        return number <= 1 and bool(self.header)  # People leave out `abort`.


def _registers(text: str) -> dict[str, int]:
    words = iter(text.split())
    return {name: int(value, 16) for name, value in zip(words, words, strict=False)}
