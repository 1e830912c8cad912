"""Sorting the lines of a debugger's session into processes, threads and stops."""

import re
from dataclasses import dataclass, field

from ingest.crash import Frame, Instruction
from ingest.formats.apple.images import LoadedImage
from ingest.formats.apple.lldb.lines import parse_frame, parse_symbol_into
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.fatal_messages import fatal_message
from ingest.formats.fields.frames import HEX, hex_id, module_name
from ingest.formats.fields.prose import without_remark

# * thread #33, name = 'Worker', queue = 'com.example.queue', stop reason = signal SIGABRT
THREAD = re.compile(r"thread #(?P<id>\d{1,9})(?=[,:]|$)")
THREAD_NAME = re.compile(r"(?:name|queue) = '(?P<name>[^']++)'")
# Thread 8 Queue : com.example.queue (serial)     com.example.worker (8)#0  0x... in
NAVIGATOR_THREAD = re.compile(
    r"(?:Thread |Task |(?P<title>[^#()]{1,100}+)\()(?P<id>\d{1,9})(?(title)\)(?= Queue|#))"
    r"(?: Queue ?: (?P<queue>[^#(]*+)(?:\([^#]*+)?)?(?=#|$)"
)
# Thread 1: EXC_BAD_ACCESS (code=1, address=0x0)     Task 12: Fatal error: Index out of range
REASON_START = (
    r"(?:EXC_[A-Z]|signal SIG|Fatal error|Swift runtime|Assertion fail|Precondition fail"
    r"|hit program assert|breakpoint \d|(?<=\d: )\"[^\"]{8})"
)
ANNOTATION = re.compile(rf"(?:Thread |Task |\()(?P<id>\d{{1,9}})\)?: ?(?P<reason>{REASON_START}.*)")
# Xcode stops with EXC_BAD_ACCESS (code=1, address=0x11261ca70)
# Program received signal SIGSEGV, Segmentation fault.       from gdb
MENTION = re.compile(
    r"stop reason = (?P<stated>.+)|EXC_[A-Z_]{3,20}+ ?\(code=[^)]{1,80}+\)"
    r"|(?:received|terminated with) signal:? ++\"?(?P<received>(?:SIG|EXC_)[A-Z_]++)"
)
# ExampleKit`tflite::Interpreter::Invoke:     dyld`:
LISTING = re.compile(r"[^`]++`.*:$")
# ->  0x1043ff46c <+100>: ldr    x21, [x8, #0x10]
INSTRUCTION = re.compile(
    rf"(?P<current>->\s*+)?0x(?P<address>{HEX})(?: <\+(?P<offset>\d{{1,9}})>)?:\s++"
    r"(?P<text>(?![0-9a-f]{2} [0-9a-f]{2} )[a-z.].*)"
)
# rip = 0x00007ffa33b1a11b  libinfer.so`run_layer + 11
REGISTER = re.compile(
    r"(?P<name>[xr]\d\d?|[er](?:[a-d]x|[sd]i|[sbi]p|flags)|[fs]p|lr|pc|cpsr)"
    rf" = 0x(?P<value>{HEX})\b"
)
# [  1] 5AB31439-BC24-76FA-E34B-A456E098AF8F 0x00007ffa33b19000 /home/me/libinfer.so
IMAGE = re.compile(
    rf"(?P<id>[0-9A-F]{{8}}(?:-[0-9A-F]{{4,12}}+){{1,8}}+)\s++(?:0x(?P<start>{HEX})\s++)?"
    r"(?P<path>[/\[].*?)(?: ?\(0x[0-9a-f]++\))?$"
)
# Process 31989 launched: '/home/me/App' (x86_64)     Target 0: (App) stopped.
PROCESS = re.compile(r"Process (?P<pid>\d{1,9}) (?:launched|stopped|resuming)")
PROGRAM = re.compile(
    r"(?:launched:|xecutable (?:module |binary )?set to) ['\"](?P<path>[^'\"]++)['\"]"
    r"(?: \((?P<arch>\w++)\))?|Target \d++: \((?P<name>.{1,100})\) stopped"
)
#: Every line that the patterns above can take has one of these, and few sentences do.
DEBUGGER_SIGN = re.compile(r"#|:|=|\(|/|\[|Thread |Task |Process |Enqueued |set to |signal ")


@dataclass(slots=True)
class Stack:
    """One thread at one stop."""

    id: str | None = None
    name: str | None = None
    reason: str | None = None
    is_selected: bool = False
    is_from_xcode: bool = False
    #: By number, since a session prints the same frame again and again.
    frames: dict[int, Frame] = field(default_factory=dict)
    #: A frame and its code, for each function that is shown with an arrow.
    listings: list[tuple[Frame, list[Instruction]]] = field(default_factory=list)
    registers: dict[str, int] = field(default_factory=dict)

    def accepts(self, number: int, frame: Frame) -> bool:
        known = self.frames.get(number, frame)
        return known.address == frame.address and bool(frame.address or known == frame)

    def has_reason(self, reason: str) -> bool:
        """Allow for a line that was cut short, or that someone has added to."""
        return not self.reason or reason.startswith(self.reason) or self.reason.startswith(reason)

    def ordered(self) -> list[Frame]:
        return [self.frames[number] for number in sorted(self.frames)]


@dataclass(slots=True)
class Run:
    """What a session shows of one process."""

    pid: int | None = None
    process: str | None = None
    arch: str | None = None
    message: str | None = None
    #: A stop reason that stands on no thread's line.
    mention: str | None = None
    stacks: list[Stack] = field(default_factory=list)
    by_thread: dict[str, Stack] = field(default_factory=dict)
    images: list[LoadedImage] = field(default_factory=list)


class Session:
    def __init__(self) -> None:
        self.runs = [Run()]
        self.stack: Stack | None = None
        #: Commands such as `up` and `register read` are about this one.
        self.selected: Stack | None = None
        #: The frames of the backtrace that is being printed.
        self.printed: dict[int, Frame] = {}
        #: The heading and the code of the disassembly that is being printed.
        self.heading = ""
        self.code: list[Instruction] = []

    @property
    def run(self) -> Run:
        return self.runs[-1]

    def take(self, text: str) -> bool:
        """Read a line. Return True to consume it, so that later readers skip it."""
        if not DEBUGGER_SIGN.search(text):
            self.run.message = fatal_message(text, self.run.message)
            return False
        if "#" in text and (numbered := parse_frame(text)):
            self._take_frame(*numbered, is_from_xcode="frame #" not in text)
        elif thread := THREAD.search(text):
            self._take_thread(thread)
        elif text.startswith("Enqueued from "):
            self._begin(Stack(id="enqueued"))
            self._take_glued_frame(text)
        elif thread := NAVIGATOR_THREAD.match(text):
            self._turn_to(thread["id"], None, (thread["title"] or thread["queue"] or "").strip())
            return self._take_glued_frame(text)
        elif instruction := INSTRUCTION.match(text):
            self._take_instruction(instruction)
        elif LISTING.match(text):
            self.heading, self.code = text.removesuffix(":"), []
        elif register := REGISTER.match(text):
            self._current().registers[register["name"]] = int(register["value"], 16)
        elif "-" in text and (image := IMAGE.search(text)):
            start = int(image["start"], 16) if image["start"] else None
            self.run.images.append(LoadedImage(image["path"], hex_id(image["id"]), start))
        else:
            self._take_remark(text)
            return False
        return True

    def _take_glued_frame(self, text: str) -> bool:
        """Xcode copies a thread's title and its first frame with no break between them."""
        numbered = parse_frame(text[text.find("#") :])
        if numbered:
            self._take_frame(*numbered, is_from_xcode=True)
        return bool(numbered)

    def _take_thread(self, match: re.Match[str]) -> None:
        text = match.string
        name = THREAD_NAME.search(text)
        stack = self._turn_to(
            match["id"], text.partition("stop reason = ")[2], name and name["name"]
        )
        if text.endswith("* ", 0, match.start()):
            stack.is_selected, self.selected = True, stack

    def _take_remark(self, text: str) -> None:
        if text.startswith("(lldb)"):
            self.stack = self.selected or self.stack
        if process := PROCESS.search(text):
            self._take_process(int(process["pid"]))
        if program := PROGRAM.search(text):
            self.run.process = module_name(program["path"] or program["name"]).removesuffix(".app")
            self.run.arch = architecture(program["arch"]) or self.run.arch
        elif annotation := ANNOTATION.search(text):
            self._turn_to(annotation["id"], annotation["reason"], None).is_from_xcode = True
        elif mention := MENTION.search(text):
            known = self.run.mention
            self.run.mention = mention["stated"] or mention["received"] or known or mention[0]
            if mention["stated"] and self.stack and not (self.stack.reason or self.stack.frames):
                self.stack.reason = mention["stated"]
        else:
            self.run.message = fatal_message(text, self.run.message)

    def _take_process(self, pid: int) -> None:
        if self.run.pid not in (None, pid):
            self.runs.append(Run(process=self.run.process, arch=self.run.arch))
            self.stack = self.selected = None
        self.run.pid = pid

    def _current(self) -> Stack:
        return self.stack or self._begin(Stack())

    def _begin(self, stack: Stack) -> Stack:
        self.run.stacks.append(stack)
        if stack.id:
            self.run.by_thread[stack.id] = stack
        self.stack = stack
        return stack

    def _turn_to(self, id: str, reason: str | None, name: str | None) -> Stack:
        """Make a thread the current one. The same thread at another stop is another stack."""
        stack = self.run.by_thread.get(id)
        if stack is None and reason and self.stack and not (self.stack.id or self.stack.reason):
            stack = self.stack  # the reason was pasted below its stack
        is_renamed = stack and stack.frames and name and stack.name not in (None, name)
        if stack is None or (reason and (is_renamed or not stack.has_reason(reason))):
            stack = self._begin(Stack())
        stack.id, stack.name = id, name or stack.name
        stack.reason = max(reason or "", stack.reason or "", key=len) or None
        self.stack = self.run.by_thread[id] = stack
        self.printed = {}
        return stack

    def _take_frame(self, number: int, frame: Frame, *, is_from_xcode: bool) -> None:
        stack = self._current()
        if self.printed and number <= next(reversed(self.printed)):
            self.printed = {}
        if not stack.accepts(number, frame):
            # Another crash, which may share its top frames with the last one.
            again = Stack(stack.id, stack.name, stack.reason, stack.is_selected)
            stack = self._begin(Stack() if is_from_xcode else again)
            stack.frames = dict(self.printed)
            self.selected = stack if stack.is_selected else None
        stack.frames[number] = self.printed[number] = frame
        stack.is_from_xcode = is_from_xcode
        self.heading, self.code = "", []

    def _take_instruction(self, match: re.Match[str]) -> None:
        text, is_current = match["text"], bool(match["current"])
        if annotation := ANNOTATION.search(text):
            self._take_remark(text)
            text = text[: annotation.start()]
            is_current |= bool(self.heading)  # old versions of Xcode copy no arrow
        address = int(match["address"], 16)
        self.code.append(Instruction(address, " ".join(without_remark(text).split()), is_current))
        if is_current:
            frame = parse_symbol_into(Frame(address=address), self.heading)
            frame.function_offset = int(match["offset"]) if match["offset"] else None
            self._current().listings.append((frame, self.code))
            self.heading = ""
