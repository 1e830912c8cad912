"""The dump of Godot's crash handler. On Android and iOS it has none, and the OS reports."""

import re
from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Frame, Language, Platform, Thread
from ingest.formats.apple import frame_lines
from ingest.formats.apple.frame_symbols import parse_symbol_into
from ingest.formats.fields.frames import HEX, module_name, name_frame, set_source
from ingest.formats.fields.partial import DUMP_CUT_OFF, mark_partial
from ingest.formats.fields.signals import signal_name
from ingest.formats.fields.writers import lines_by_process, take_stamp
from ingest.formats.unwrap import Document, Line
from ingest.formats.unwrap.log_prefixes import MAX_LINE

MARKERS = (": Program crashed", "Dumping the backtrace", " BACKTRACE --")

# handle_crash: Program crashed with signal 11     CrashHandlerException: Program crashed
HEADING = re.compile(
    r"(?:handle_crash|CrashHandlerException): Program crashed(?: with signal (?P<signal>\d{1,3}+))?"
)
# ERROR: FATAL: Index p_index = 3 is out of bounds (size() = 1).
FATAL = re.compile(r"FATAL: .++")
# -- END OF BACKTRACE --     -- END OF C++ BACKTRACE --
END = re.compile(r"-- END OF [A-Z+# ]{0,20}?BACKTRACE --")
# GDScript backtrace (most recent call first):
SCRIPT_HEADING = re.compile(r"(?P<title>(?:GDScript|C#) backtrace) \(most recent call first\)")
# [ 2] ...       which looks like a log's prefix, and is gone from a line's text
NUMBER = re.compile(r"(?<![^\s`])\[ {0,2}(?P<number>\d{1,3}+)\](?: |$)")
# 7b1f9f645cb0 (libc.so.6+45cb0) - ...     18ec897a4 - ...       since Godot 4.6
ADDRESS = re.compile(
    rf"(?P<address>{HEX})(?: \((?P<module>[^()]{{1,200}}?)\+(?P<offset>{HEX})\))? - "
)
# /lib/libc.so.6(+0x46210) [0x7f020be03210]     godot(main+0xf3) [0x4c2f]     godot() [0xbcc6f6]
GLIBC_FRAME = re.compile(
    rf"(?P<path>[^\[]{{1,500}}?)(?:\((?P<name>[^()+]*+)(?:\+(?:0x)?(?P<offset>{HEX}))?\))? ?"
    rf"\[0x(?P<address>{HEX})\]"
)
# ... (/src/core/object.cpp:899 (discriminator 2))     ... at ./core/object.cpp:899     ... (??:?)
SOURCE = re.compile(
    r" (?:\(|at )(?P<file>(?:[A-Za-z]:)?(?:res:)?[^():]{1,300}+):(?:(?P<line>\d{1,9}+)|\?)"
    r"(?: \(discriminator \d++\))?\)?$"
)
# Main::setup() (in Godot) + 104       from atos
ATOS_MODULE = re.compile(r" \(in (?P<module>[^()]{1,100}+)\)")
# error(-1): no debug info in PE/COFF executable     <couldn't map PC to fn name>     _end
NO_NAME = re.compile(r"error\(-?\d++\)|<couldn't map|(?:_end|_fini)$")
#: A fatal error's text, its place and a rule stand above the heading.
FATAL_REACH = 8


def read(document: Document) -> Iterator[Crash]:
    if not document.has_any(MARKERS):
        return
    for lines in lines_by_process(document):
        reader = _Reader()
        for line in (line for line in lines if line.text):
            line.is_read = reader.take(line)
        if reader.crashes and reader.stack and reader.stack is reader.crashes[-1].frames:
            mark_partial(reader.crashes[-1], DUMP_CUT_OFF)
        for crash in reader.crashes:
            crash.platform = crash.platform or _platform(crash.frames)
        yield from (crash for crash in reader.crashes if crash.frames or crash.signal)


class _Reader:
    def __init__(self) -> None:
        self.crashes: list[Crash] = []
        #: Where frames go, between a heading and the line that ends its stack.
        self.stack: list[Frame] | None = None
        self.last_frame = ""
        #: The lines since the last dump. If one's heading was not copied, its frames are here.
        self.above: list[Line] = []

    def take(self, line: Line) -> bool:
        """Read a line. Return True to consume it, so that later readers skip it."""
        text = line.text
        if heading := HEADING.search(text):
            self._begin(line).signal = signal_name(int(heading["signal"] or 0))
        elif "Dumping the backtrace" in text:
            if self.stack != []:
                self._begin(line)
        elif END.search(text):
            if self.stack is None:
                self._take_headless_stack(line)
            self.stack = None
        elif self.crashes and not self.above and (script := SCRIPT_HEADING.match(text)):
            self.stack = []
            self.crashes[-1].threads.append(Thread(script["title"], self.stack))
        elif self.stack is not None and (number := NUMBER.search(line.raw)):
            self.last_frame = _after(number)
            self.stack.append(_frame(self.last_frame))
        elif self.stack and self.last_frame and line.raw.startswith(("[0x", "(")):
            self.stack[-1] = _frame(f"{self.last_frame} {line.raw.strip()}")  # It was wrapped.
            self.last_frame = ""
        else:
            if self.stack is None and not text.startswith("===="):
                self.above.append(line)
            return False
        return True

    def _begin(self, line: Line) -> Crash:
        crash = Crash("godot", Addressing.LOADED)
        take_stamp(crash, line)
        for above in self.above[-FATAL_REACH:]:
            if fatal := FATAL.search(above.text):
                crash.message = fatal[0]
        self.crashes.append(crash)
        self.stack, self.above = crash.frames, []
        return crash

    def _take_headless_stack(self, end: Line) -> None:
        numbers = []
        while self.above and (number := NUMBER.search(self.above[-1].raw)):
            self.above.pop().is_read = True
            numbers.append(number)
        if numbers:
            crash = self._begin(end)
            crash.frames += [_frame(_after(number)) for number in reversed(numbers)]
            crash.starts_at_top = int(numbers[-1]["number"]) <= 2  # The first is the handler.


def _after(number: re.Match[str]) -> str:
    return number.string[number.end() : MAX_LINE].strip("` ")


def _frame(text: str) -> Frame:
    place = ADDRESS.match(text)
    frame = _described_frame(text[place.end() :] if place else text)
    if place:
        frame.address = int(place["address"], 16)
    # Godot calls its own executable "main".
    if place and place["module"] and (frame.module or place["module"] != "main"):
        frame.module = frame.module or place["module"]
        frame.image_offset = int(place["offset"], 16)
    return frame


def _described_frame(text: str) -> Frame:
    """Read what `backtrace_symbols`, addr2line or atos said of an address."""
    if apple_frame := frame_lines.parse_frame(text):
        return apple_frame[1]
    if atos := ATOS_MODULE.search(text):
        return parse_symbol_into(Frame(module=atos["module"]), text)
    frame = Frame()
    if source := SOURCE.search(text):
        text = text[: source.start()]
        if source["file"] != "??":
            set_source(frame, source["file"], source["line"])
        if source["file"].startswith("res:"):
            frame.language = Language.OTHER
    if glibc := GLIBC_FRAME.match(text):
        return _glibc_frame(frame, glibc)
    return frame if NO_NAME.match(text) else name_frame(frame, text)


def _glibc_frame(frame: Frame, match: re.Match[str]) -> Frame:
    frame.module, frame.path = module_name(match["path"]), match["path"]
    frame.address = int(match["address"], 16)
    offset = int(match["offset"], 16) if match["offset"] else None
    if match["name"]:
        frame.function_offset = offset
    else:
        frame.image_offset = offset
    return name_frame(frame, match["name"])


def _platform(frames: list[Frame]) -> Platform | None:
    modules = [frame.module or "" for frame in frames]
    if any(module.endswith(".dylib") for module in modules):
        return Platform.APPLE
    return Platform.LINUX if any(".so" in module for module in modules) else None
