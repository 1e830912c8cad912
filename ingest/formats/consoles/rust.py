"""A Rust panic, with the backtrace that `RUST_BACKTRACE` adds to it."""

import re
from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Frame
from ingest.formats.fields.frames import HEX, PLACEHOLDER, name_frame, set_source
from ingest.formats.fields.log import RecentLines
from ingest.formats.fields.writers import lines_by_process, take_log, take_stamp
from ingest.formats.unwrap import Document, Line

#: One of these is in the first line of a panic, or of an abort by the runtime.
OPENINGS = ("panicked at", "has overflowed its stack", " bytes failed", "Rust cannot catch")
MARKERS = (*OPENINGS, "stack backtrace:", "rust_begin_unwind")

# thread 'main' (4242) panicked at src/main.rs:3:49:
# thread 'main' panicked at 'index out of bounds', src/main.rs:3:49       before Rust 1.73
# thread 'main' has overflowed its stack
# memory allocation of 4096 bytes failed
# fatal runtime error: Rust cannot catch foreign exceptions
HEADING = re.compile(
    r"(?:[Tt]hread '(?P<thread>[^']{0,200}+)'(?: \((?P<tid>\d{1,19}+)\))? )?"
    r"(?:panicked at(?: (?P<rest>['\"].*+|[^:]{1,300}+(?::[\\/][^:]{1,300}+)?:\d++:\d++.*+)|$)"
    r"|(?P<overflow>has overflowed its stack)"
    r"|^(?P<abort>memory allocation of \d++ bytes failed$"
    r"|fatal runtime error: Rust cannot catch .++))"
)
# 'index out of bounds', src/main.rs:3:49     'index out of bounds': src/main.rs:3   from log-panics
OLD_FORM = re.compile(
    r"'(?P<words>.*)'[,:] (?P<place>\S[^'\n]{0,300}?\.rs:\d++(?::\d++)?)", re.DOTALL
)
# 3: ink::draw     3:     0x55d1c0ffee00 - ink::draw::h0123456789abcdef     3: <unknown>
FRAME = re.compile(rf"(?P<number>\d{{1,5}}+):\s++(?:0x(?P<address>{HEX}) -\s*+)?(?P<name>.*+)")
# 0: log_panics::init       but not an error's causes, which are numbered alike
TOP_FRAME = re.compile(r"0: ++(?:0x|<|_?rust_|\w++::)")
# ink::draw::h0123456789abcdef       which differs from build to build
HASH = re.compile(r"::h[0-9a-f]{16}$")
# at ./src/main.rs:3:49
SOURCE = re.compile(r"(?:^| )at (?P<file>(?:[A-Za-z]:)?[^:]{1,500}+):(?P<line>\d{1,9}+)(?::\d++)?$")
# ink::draw     <ink::Pen as core::ops::Drop>::drop       an inlined call's caller has no number
UNNUMBERED = re.compile(r"(?:- )?(?P<name>(?:\w++::|<[\w&]).*+)")
# note: run with `RUST_BACKTRACE=1`     fatal runtime error: failed to initiate panic, error 5
AFTER_MESSAGE = re.compile(
    r"note: [Rr]un with|[Ss]tack backtrace:|fatal runtime error: |thread (?:caused|panicked)"
    r"|error: |Aborted|\(lldb\)|\(gdb\)|Process \d|Program received|Thread \d|libc\+\+abi|={8}"
)
CANNOT_UNWIND = "panic in a function that cannot unwind"
# called `Result::unwrap()` on an `Err` value: Any { .. }       in the thread that waited for it
CONSEQUENCE = re.compile(
    rf"{CANNOT_UNWIND}|value: Any\b|PoisonError|JoinError::Panic|a scoped thread panicked"
)
IN_DESTRUCTOR = "panic in a destructor during cleanup"
BACKTRACE = "stack backtrace:"
MAX_MESSAGE_LINES = 12


def read(document: Document) -> Iterator[Crash]:
    if not document.has_any(MARKERS):
        return
    for lines in lines_by_process(document):
        reader = _Reader()
        for line in lines:
            line.is_read = reader.take(line)
            if not line.is_read:
                reader.recent.add(line)
        yield from _first_causes(reader.finish())


class _Reader:
    """Reads the panics of one process."""

    def __init__(self) -> None:
        self.panics: list[Crash] = []
        #: The log tag of the last panic. Lines with another are not its own.
        self.tag: str | None = None
        #: What stood before its heading, such as a log prefix of an unknown kind.
        self.prefix = ""
        #: The lines so far of a message that may go on.
        self.message: list[str] | None = None
        self.in_backtrace = False
        self.last_number = -1
        self.recent = RecentLines()

    def take(self, line: Line) -> bool:
        """Read a line, and return True for a frame. A debugger's reader may want the others."""
        text = line.text.removeprefix(self.prefix).lstrip()
        if heading := _heading(line.text):
            self._begin(line)
            self._take_heading(heading)
        elif text.endswith(BACKTRACE) or self._is_top_frame(text):
            return self._take_backtrace(line, text)
        elif line.tag != self.tag:
            pass
        elif self.in_backtrace and text:
            self.in_backtrace = self._take_frame(text)
            return self.in_backtrace
        elif self.message is not None:
            self._continue_message(self.message, text)
        return False

    def finish(self) -> list[Crash]:
        self._close_message()
        for panic in self.panics:
            _forget_nearest_export(panic.frames)
        return [panic for panic in self.panics if panic.message or _shows_a_panic(panic.frames)]

    def _begin(self, line: Line) -> None:
        self._close_message()
        self.panics.append(Crash("rust", Addressing.LOADED))
        take_stamp(self.panics[-1], line)
        take_log(self.panics[-1], line, self.recent)
        self.tag, self.in_backtrace = line.tag, False

    def _take_heading(self, heading: re.Match[str]) -> None:
        panic = self.panics[-1]
        self.prefix = heading.string[: heading.start()].rstrip()
        if heading["thread"] not in ("<unnamed>", "<unknown>", ""):
            panic.thread_name = heading["thread"]
        if heading["overflow"]:
            panic.message = "fatal runtime error: stack overflow"
        elif heading["abort"]:
            panic.message = heading["abort"]
        else:
            self.message = [heading["rest"]] if heading["rest"] else []

    def _continue_message(self, message: list[str], text: str) -> None:
        is_whole = bool(message and OLD_FORM.match("\n".join(message)))
        if is_whole or AFTER_MESSAGE.match(text) or len(message) >= MAX_MESSAGE_LINES:
            self._close_message()
        elif text:
            message.append(text)
        elif len(message) > 1 and not message[0].startswith("'"):  # Its place is still to come.
            self._close_message()

    def _close_message(self) -> None:
        if self.message:
            self.panics[-1].message = _message(self.message)
        self.message = None

    def _is_top_frame(self, text: str) -> bool:
        """Recognise a backtrace with no line to announce it, as panic hooks print one."""
        if not TOP_FRAME.match(text):
            # All that a copy lacks above this frame is the runtime's own.
            return not self.panics and text.endswith("rust_begin_unwind") and text[0].isdecimal()
        return self.message is not None or "rust_begin_unwind" in text or "backtrace" in text

    def _take_backtrace(self, line: Line, text: str) -> bool:
        self._close_message()
        if not self.panics or self.panics[-1].frames or line.tag != self.tag:
            self._begin(line)
        self.in_backtrace, self.last_number = True, -1
        return self._take_frame(text)

    def _take_frame(self, text: str) -> bool:
        frames = self.panics[-1].frames
        source = SOURCE.search(text)
        text = text[: source.start()].rstrip() if source else text
        if (numbered := FRAME.match(text)) and int(numbered["number"]) > self.last_number:
            if not frames:
                self.panics[-1].starts_at_top = int(numbered["number"]) <= 1
            self.last_number = int(numbered["number"])
            _add_frame(frames, numbered["name"], numbered["address"])
        elif frames and (unnumbered := UNNUMBERED.match(text)):
            frames[-1].is_inlined = True
            frames.append(name_frame(Frame(address=frames[-1].address), unnumbered["name"]))
        elif text or not frames:
            return text.startswith("[... omitted")
        if source:
            set_source(frames[-1], source["file"], source["line"])
        return True


def _heading(text: str) -> re.Match[str] | None:
    """Without a thread's name, as from a panic hook, it takes a Rust file to make a heading."""
    if not any(opening in text for opening in OPENINGS):
        return None
    heading = HEADING.search(text)
    if heading and heading["thread"] is None and not heading["abort"]:
        return heading if ".rs:" in (heading["rest"] or "") else None
    return heading


def _message(lines: list[str]) -> str:
    """Put a panic's place and words in today's order, whichever version printed them."""
    text = "\n".join(lines)
    if old := OLD_FORM.match(text):
        return f"panicked at {old['place']}: {old['words']}"
    return "panicked at " + text.replace(":\n", ": ", 1).removesuffix(":")


def _add_frame(frames: list[Frame], name: str, address: str | None) -> None:
    frame = Frame(address=int(address, 16) if address else None)
    # Recursion repeats an address too, but also the name.
    if frames and frame.address and frames[-1].address == frame.address:
        frames[-1].is_inlined = frames[-1].raw_function not in (name, None)
    # With no module either, the address of a nameless frame is no place to sign by.
    frames.append(frame if PLACEHOLDER.match(name) else name_frame(frame, name, HASH.sub("", name)))


def _forget_nearest_export(frames: list[Frame]) -> None:
    """A full backtrace starts in Rust's own code. A C name there is a stripped library's export."""
    top = frames[0].function if frames and frames[0].address else None
    if not top or "::" in top or "rust_" in top:
        return
    for position, frame in enumerate(frames):
        if frame.function == top and not frame.file:
            frames[position] = Frame(address=frame.address)


def _shows_a_panic(frames: list[Frame]) -> bool:
    """Error libraries print such a backtrace too, for an error that the program handles."""
    names = [frame.function or "" for frame in frames]
    return any("::panicking::panic" in name or "rust_begin_unwind" in name for name in names)


def _first_causes(panics: list[Crash]) -> list[Crash]:
    """Fold each panic that only follows from the one before it into that one."""
    causes: list[Crash] = []
    for panic in panics:
        message = panic.message or ""
        # A destructor panicked while the stack of an earlier panic was being unwound.
        if IN_DESTRUCTOR in message and len(causes) > 1:
            in_destructor = causes.pop()
            _add_consequence(causes[-1], in_destructor)
        if causes and _follows_from(message, causes[-1]):
            _add_consequence(causes[-1], panic)
        else:
            causes.append(panic)
    return causes


def _follows_from(message: str, first: Crash) -> bool:
    if message.partition("\n")[0] == (first.message or "").partition("\n")[0]:
        return False  # It is the same panic, quoted again.
    return IN_DESTRUCTOR in message or bool(CONSEQUENCE.search(message))


def _add_consequence(first: Crash, panic: Crash) -> None:
    if not first.message:
        first.message = panic.message
    elif panic.message and first.message.count("\n") < 2 * MAX_MESSAGE_LINES:
        first.message += f"\nThen it {panic.message}"
    # This one prints a backtrace unasked, which shows the call in which the first panic arose.
    if not first.frames and CANNOT_UNWIND in (panic.message or ""):
        first.frames = panic.frames
