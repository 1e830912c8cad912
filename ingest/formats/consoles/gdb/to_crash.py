"""Choosing the stop and the thread of a gdb session that show its crash."""

from collections.abc import Iterator
from itertools import pairwise

from ingest.crash import Addressing, Crash, Frame, Platform, Thread
from ingest.formats.consoles.gdb.frames import SIGNAL_FRAME
from ingest.formats.consoles.gdb.session import Backtrace, Process, Stop
from ingest.formats.fields.architectures import architecture_of_registers
from ingest.formats.fields.partial import FRAMES_LEFT_OUT, mark_partial
from ingest.formats.fields.signals import signal_name
from ingest.formats.fields.threads import thread_title

#: gdb stops for other signals too, which a program may well survive.
FATAL_SIGNALS = ("SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP", "SIGSYS", "SIGPIPE")
#: Where a session does not say which thread crashed, one of these shows it.
DYING_FUNCTIONS = (SIGNAL_FRAME, "abort", "__GI_abort", "raise", "__GI_raise")


def crashes_of(process: Process) -> Iterator[Crash]:
    """A process dies once, so of its stops only one counts."""
    fatal = [stop for stop in process.stops if _signal(stop)]
    shown = [stop for stop in fatal if stop.stacks]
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


def _crashes_at(stop: Stop, process: Process) -> Iterator[Crash]:
    unnamed, threads = _sorted_by_thread(stop.stacks)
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
