"""A tombstone while its lines are being read."""

import re
from dataclasses import dataclass, field

from ingest.crash import Crash, Frame, Thread
from ingest.formats.android import frame_lines
from ingest.formats.android.header import new_crash, set_facts, thread_title
from ingest.formats.android.line_patterns import JAVA_FRAME
from ingest.formats.fields.identity import android_identity
from ingest.formats.fields.partial import mark_partial
from ingest.formats.fields.times import set_time
from ingest.formats.unwrap import Stamp

#: Tags under which the system or an engine logs a crash, at any level on old versions.
CRASH_TAGS = ("DEBUG", "CRASH", "AEE", "AEE_AED", "AEE/AED", "", None)
UNITY_TAGS = ("CRASH", "AndroidRuntime")
#: These come before the stack, so after one they belong to the next report.
LEADING_KEYS = {"Build fingerprint", "ABI", "Cmdline", "pid", "signal", "backtrace", "total frames"}
SIGNAL_DETAILS = ("fault addr", " in tid ", ") at 0x")
BUGLY_SIGNAL = re.compile(r"SIG[A-Z]{2,6}\([A-Z_]+\)")
MAX_MESSAGE_LINES = 100


@dataclass(slots=True)
class Draft:
    #: What the log says about the report's "pid:" line, or else about its first.
    stamp: Stamp | None
    crash: Crash = field(default_factory=lambda: new_crash("tombstone"))
    #: The header's fields, as printed.
    header: dict[str, str] = field(default_factory=dict)
    #: Where frames go, once there are any.
    stack: list[Frame] | None = None
    last_number: int = -1
    #: The last line that meant nothing by itself.
    last_text: str = ""
    #: An abort message that stands above the report, with no label.
    title_message: str | None = None
    in_other_threads: bool = False
    #: This is a dump of live threads, such as an ANR trace, or of allocations.
    is_thread_dump: bool = False
    #: The lines so far of an abort message whose closing quote is still to come.
    open_message: list[str] | None = None
    #: The frames began inside such a message, so they may be part of it.
    frames_are_quoted: bool = False
    #: By path: xCrash lists them apart from the frames.
    build_ids: dict[str, str | None] = field(default_factory=dict)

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
        self._close_message()
        if key == "Cause":
            self.crash.causes.append(value)
            return
        self.header[key] = value.strip("'")
        if key == "Abort message":
            self.open_message = [value.removeprefix("'")]
            if not value.startswith("'") or value[1:].endswith("'"):
                self._close_message()
        elif key == "backtrace" and self.frames_are_quoted:
            self.crash.frames, self.stack, self.last_number = [], None, -1
            self.frames_are_quoted = False

    def continue_message(self, text: str) -> None:
        if self.open_message is not None:
            self.open_message.append(text)
            if text.endswith("'") or len(self.open_message) > MAX_MESSAGE_LINES:
                self._close_message()

    def _close_message(self) -> None:
        if self.open_message is not None:
            self.crash.message = "\n".join(self.open_message).removesuffix("'").strip()
            self.open_message = None

    def add_registers(self, text: str) -> None:
        self._close_message()
        if self.stack is None or self.frames_are_quoted:
            words = iter(text.split())
            for name, value in zip(words, words, strict=False):
                self.crash.registers[name] = int(value, 16)

    def add_frame(self, frame: Frame, number: int | None) -> None:
        if self.stack is None:
            self.stack = self.crash.frames
            self.crash.starts_at_top = not number
            self.frames_are_quoted = self.open_message is not None
            self._close_message()
        self.stack.append(frame)
        self.last_number, self.last_text = number or 0, ""

    def start_thread(self, pid_field: str) -> None:
        self.in_other_threads = True
        self.start_stack(self.crash.threads, thread_title(pid_field))

    def start_stack(self, stacks: list[Thread], name: str) -> None:
        stacks.append(Thread(name))
        self.stack, self.last_number = stacks[-1].frames, -1

    def take_remark(self, text: str) -> bool:
        """Note a line, and tell whether it ends ndk-stack's function and source of a frame."""
        function, self.last_text = self.last_text, text
        if not self.stack:
            return False
        if not function:
            # A crash's stack is all native, where a live thread's goes on in Java.
            self.is_thread_dump |= not self.header and bool(JAVA_FRAME.match(text))
            return False
        is_listed = self.crash.format == "ndk-stack"
        if is_listed and frame_lines.add_source(self.stack[-1], function, text):
            self.last_text = ""
        return not self.last_text

    def title(self) -> dict[str, str]:
        """Return the field that this is, if it is only Play Console's line above a banner."""
        is_title = self.header.keys() == {"signal"} and not self._is_crash()
        return {"summary": self.header["signal"]} if is_title else {}

    def expects(self, number: int) -> bool:
        """Tell whether a line with this number would go on with the stack, or begin it."""
        if self.stack:
            return number > self.last_number and not self.last_text
        return number == 0 and bool(self.header)

    def wants_frames(self) -> bool:
        """Tell whether Java-style lines here would be Unity's rendering of native frames."""
        return "signal" in self.header and (self.stack is None or self.crash.format == "unity")

    def is_from_crashlytics(self) -> bool:
        return " 0x" in self.header.get("summary", "")

    def _is_from_debuggerd(self) -> bool:
        return bool(self.stamp and self.stamp.tag == "DEBUG")

    def result(self) -> Crash | None:
        """Return the crash, or None if the lines did not add up to one."""
        self._close_message()
        if not self._is_crash():
            return None
        crash = self.crash
        set_facts(crash, self.header)
        if not crash.occurred_at and self.stamp:
            set_time(crash, self.stamp.time)
        if "pid" in self.header:
            crash.identity = android_identity(crash)
        crash.format = self._format()
        if crash.format == "play" or self.header.keys() == {"backtrace"}:
            crash.message = crash.message or self.title_message
        self._complete_frames()
        return crash

    def _is_crash(self) -> bool:
        header, crash = self.header, self.crash
        signal = header.get("signal", "")
        is_other_kind = header.get("Crash type", "native") != "native"
        if self.is_thread_dump or is_other_kind or "<debuggerd signal>" in signal:
            return False
        is_begun = "Build fingerprint" in header and ("pid" in header or self._is_from_debuggerd())
        # Prose quotes the start of these lines, but seldom as far as the address or the thread.
        is_whole = any(part in header.get("notice", signal) for part in SIGNAL_DETAILS)
        # SIGSEGV(SEGV_MAPERR)       from Bugly, whose stack may be empty
        is_whole = is_whole or bool(BUGLY_SIGNAL.fullmatch(header.get("summary", "")))
        if is_whole or is_begun or ("code" in signal and len(header) > 1):
            return True
        if self.stamp and self.stamp.tag not in CRASH_TAGS and not signal:
            # Libraries also log their call stacks as they run.
            return bool(crash.frames) and self.stamp.level in ("E", "F", "A")
        return bool(crash.frames or crash.message)

    def _format(self) -> str:
        crash, header = self.crash, self.header
        signs = {
            "xcrash": "Tombstone maker" in header,
            "unity": "Version" in header or (self.stamp and self.stamp.tag in UNITY_TAGS),
            "ndk-stack": "Crash dump" in header.get("banner", ""),
            "crashlytics": self.is_from_crashlytics(),
            "play": crash.pid == 0,
            "signal": header.keys() == {"notice"} and not crash.frames,
        }
        return next((format for format, is_shown in signs.items() if is_shown), crash.format)

    def _complete_frames(self) -> None:
        crash = self.crash
        frame_lines.drop_false_offsets(crash.frames)
        crash.threads = [thread for thread in crash.threads if thread.frames]
        if self.build_ids:
            for frame in crash.frames + [f for thread in crash.threads for f in thread.frames]:
                frame.build_id = frame.build_id or self.build_ids.get(frame.path or "")
        total = int(self.header.get("total frames", 0))
        if total > len(crash.frames) > 0:
            mark_partial(crash, f"The report lists {len(crash.frames):,} of {total:,} frames.")
