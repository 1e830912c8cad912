"""From the lines of a gdb session to its crashes."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ingest.crash import Addressing, Crash, Frame, Platform, Thread
from ingest.formats.consoles.gdb.frames import SIGNAL_FRAME, parse_frame
from ingest.formats.consoles.gdb.session import Backtrace, Process, Session, Stop
from ingest.formats.fields.architectures import architecture_of_registers
from ingest.formats.fields.partial import FRAMES_LEFT_OUT, mark_partial
from ingest.formats.fields.signals import signal_name
from ingest.formats.fields.threads import thread_title
from ingest.formats.unwrap import Document, Line

MARKERS = ("(gdb)", "received signal SIG", "Program terminated with signal", "(LWP ")
#: Frames alone have one of these, but so do too many lines of a long log.
FRAME_PARTS = ("#0 ", ") at ", ") from ", " ?? (")

#: Xcode's navigator lists frames much as gdb does, but never prints one of these.
# (gdb)     Program received signal SIGSEGV, Segmentation fault.     Thread 2 (LWP 4123):
SURE_LINE = re.compile(r"\(gdb\)|(?:Program|Thread) .{0,150}?(?:signal \w++, [A-Z]|\(LWP \d)")
# #1  0x4005d6 in ?? ()     #1  draw (pen=0x0) at pen.c:3     #1  0x4005d6 in draw () from libink.so
SURE_FRAME = re.compile(
    r"#\d++ ++(?!pc )[^`]{1,2000}?(?:<signal handler called>|in \?\? \(\)|\w \(\) at "
    r"|\) from (?:/|\S{1,100}?\.(?:so|dll))|[\w>)] \(\w{1,80}+=)"
)
# 0x00000000004005d6 in draw () ...     draw (pen=0x0) ...       below the line of a stop
LOCATION = re.compile(r"0x[0-9a-f]++ |\S++ \((?:\)|\w++=|$)")
PROMPTS = re.compile(r"(?:\(gdb\) *+)++")
# --Type <RET> for more, q to quit, c to continue without paging--c
# ---Type <return> to continue, or q <return> to quit---
PAGER = re.compile(r"-{2,3}Type [^-]{10,80}+-{2,3}(?:[cq]$|<RET>$)?")
#: gdb stops for other signals too, which a program may well survive.
FATAL_SIGNALS = ("SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP", "SIGSYS", "SIGPIPE")
#: Where a session does not say which thread crashed, one of these shows it.
DYING_FUNCTIONS = (SIGNAL_FRAME, "abort", "__GI_abort", "raise", "__GI_raise")
#: No frame's arguments are wrapped over more lines.
MAX_FRAME_LINES = 40
NOT_A_CRASH = "This is a stop in gdb at a breakpoint or for a harmless signal, not a crash."


def read(document: Document) -> Iterator[Crash]:
    if not any(sign in document.text for sign in (*MARKERS, *FRAME_PARTS)):
        return
    lines = [line for line in document.unread() if line.raw.strip()]
    if not any(map(_is_surely_from_gdb, lines)):
        return
    session = Session()
    taken = _read_lines(session, lines)
    stops = [stop for process in session.processes for stop in process.stops]
    if not any(stop.location or _stacks(stop) for stop in stops):
        return
    for line in taken:
        line.is_read = True
    crashes = [crash for process in session.processes for crash in _crashes(process)]
    if not crashes:
        document.refusal = NOT_A_CRASH
    yield from crashes


def _is_surely_from_gdb(line: Line) -> bool:
    return bool(SURE_LINE.match(line.text) or SURE_FRAME.match(line.text))


def _read_lines(session: Session, lines: list[Line]) -> list[Line]:
    """Give the lines to a session, and return those that it took."""
    texts = [PAGER.sub("", line.text).strip() for line in lines]
    taken = []
    for position, line in enumerate(lines):
        text = texts[position]
        if prompts := PROMPTS.match(text):
            session.take_prompt()
            text = text[prompts.end() :]  # With piped input, the answer follows on this line.
        may_be_frame = text.startswith("#") or (session.awaits_location and LOCATION.match(text))
        if may_be_frame and (numbered := parse_frame(text, _lines_below(texts, position))):
            session.take_frame(*numbered)
            taken.append(line)
        elif session.take(text, line.raw):
            taken.append(line)
    return taken


def _lines_below(texts: list[str], position: int) -> list[str]:
    """Return the lines over which a frame may be wrapped."""
    below = []
    for text in texts[position + 1 : position + MAX_FRAME_LINES]:
        if text.startswith(("#", "(gdb)")):
            break
        below.append(text)
    return below


def _crashes(process: Process) -> Iterator[Crash]:
    """A process dies once, so of its stops only one counts."""
    fatal = [stop for stop in process.stops if _signal(stop)]
    shown = [stop for stop in fatal if _stacks(stop)]
    if shown:
        yield from _crashes_at(shown[-1], process)
    elif located := [stop for stop in fatal if stop.location]:
        yield from _crashes_at(located[0], process)
    elif not any(stop.reason for stop in process.stops):
        yield from _crashes_at(process.stops[0], process)


def _signal(stop: Stop) -> str | None:
    """Return the signal or Mach exception of a stop, if it is a fatal one."""
    reason = stop.reason or ""
    if reason.isdecimal():
        return signal_name(int(reason))
    return reason if reason in FATAL_SIGNALS or reason.startswith("EXC_") else None


def _stacks(stop: Stop) -> list[Backtrace]:
    return [backtrace for backtrace in stop.backtraces if backtrace.frames]


def _crashes_at(stop: Stop, process: Process) -> Iterator[Crash]:
    unnamed, threads = _sorted_by_thread(_stacks(stop))
    if len(unnamed) > 1 and len(unnamed[0].frames) == 1:
        del unnamed[0]  # gdb shows a core file's top frame unasked, maybe before it has symbols.
    crashed = _crashed_thread(stop, unnamed, threads)
    if crashed and unnamed and _absorb(crashed, unnamed[0]):
        unnamed = unnamed[1:]
    elif unnamed and not (crashed and stop.thread == crashed.thread):
        crashed, unnamed = unnamed[0], unnamed[1:]
    if not (crashed or stop.location):
        return
    crash = _crash(stop, crashed)
    crash.process = process.name
    if crash.signal not in ("SIGSEGV", "SIGBUS"):
        crash.message = process.message
    for other in threads:
        if other is not crashed:
            crash.threads.append(Thread(thread_title(other.thread, other.name), _frames(other)))
    yield crash
    # Someone has pasted the stacks of further runs, without the lines between them.
    yield from (_crash(Stop(), other) for other in unnamed if 0 in other.frames)


def _sorted_by_thread(backtraces: list[Backtrace]) -> tuple[list[Backtrace], list[Backtrace]]:
    """Return the stacks that name no thread and those that do, each once however often printed."""
    unnamed: list[Backtrace] = []
    threads: dict[str, Backtrace] = {}
    for backtrace in backtraces:
        if backtrace.thread:
            _absorb(threads.setdefault(backtrace.thread, backtrace), backtrace)
        elif not (unnamed and _absorb(unnamed[-1], backtrace)):
            unnamed.append(backtrace)
    return unnamed, list(threads.values())


def _absorb(known: Backtrace, again: Backtrace) -> bool:
    """Add the frames of another printing of a stack, or return False if it is another stack."""
    for number, frame in again.frames.items():
        if not _is_same_frame(known.frames.get(number, frame), frame):
            return False
    if len(again.frames) > len(known.frames):
        known.is_cut_short = again.is_cut_short
    for number, frame in again.frames.items():
        known.frames.setdefault(number, frame)
    known.name = known.name or again.name
    return True


def _is_same_frame(first: Frame, second: Frame) -> bool:
    """Symbols may have been loaded in between, so an address says more than a name."""
    if first.address and second.address:
        return first.address == second.address
    return first.function == second.function or not (first.function and second.function)


def _crashed_thread(
    stop: Stop, unnamed: list[Backtrace], threads: list[Backtrace]
) -> Backtrace | None:
    """Choose among the stacks of `thread apply all bt`, by the best evidence that there is."""
    if stop.thread or stop.lwp:
        named = [t for t in threads if t.thread == stop.thread or (t.lwp and t.lwp == stop.lwp)]
        if named or unnamed or stop.location:
            return named[0] if named else None
    top = unnamed[0].frames.get(0) if unnamed else stop.location
    for thread in reversed(threads):
        if top and 0 in thread.frames and _is_same_frame(thread.frames[0], top):
            return thread
    for thread in reversed(threads):
        if any(frame.function in DYING_FUNCTIONS for frame in thread.frames.values()):
            return thread
    # gdb lists thread 1 last, and in a core file that is the one which crashed.
    return threads[-1] if threads and not top else None


def _crash(stop: Stop, backtrace: Backtrace | None) -> Crash:
    crash = Crash("gdb", Addressing.LOADED, registers=stop.registers, thread_name=stop.name)
    signal = _signal(stop)
    if signal and signal.startswith("EXC_"):
        crash.exception = signal
    else:
        crash.signal = signal
    if crash.is_memory_fault:
        crash.fault_address = stop.fault_address
    if backtrace:
        _set_stack(crash, backtrace)
    elif stop.location:
        crash.frames = [stop.location]
    if len(crash.frames) == 1 and crash.starts_at_top:
        mark_partial(crash, "There is only the frame in which gdb stopped. `bt` lists its callers.")
    crash.arch = architecture_of_registers(crash.registers)
    crash.platform = _platform(crash)
    return crash


def _set_stack(crash: Crash, backtrace: Backtrace) -> None:
    crash.frames = _frames(backtrace)
    crash.thread_name = crash.thread_name or backtrace.name
    crash.starts_at_top = 0 in backtrace.frames
    if max(backtrace.frames) - min(backtrace.frames) >= len(backtrace.frames):
        mark_partial(crash, FRAMES_LEFT_OUT)
    if backtrace.is_cut_short:
        mark_partial(crash, "gdb stopped before the end of the stack.")


def _frames(backtrace: Backtrace) -> list[Frame]:
    """gdb prints no address for a function into which the frame above it was inlined."""
    frames = backtrace.ordered()
    if any(frame.address for frame in frames):
        for callee, caller in pairwise(frames):
            is_call = SIGNAL_FRAME not in (callee.function, caller.function)
            callee.is_inlined = is_call and caller.address is None
    return frames


def _platform(crash: Crash) -> Platform | None:
    paths = [frame.path or "" for frame in crash.frames]
    if crash.exception or any(path.endswith(".dylib") for path in paths):
        return Platform.APPLE
    if any("/system/lib" in path or "/apex/" in path for path in paths):
        return Platform.ANDROID
    return Platform.LINUX if any(".so." in path for path in paths) else None
