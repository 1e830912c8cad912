"""Which dumps are of a hang. The same lines also list bystanders, and a process that aborts."""

import re
from collections.abc import Iterator

from ingest.formats.android.anr.dumps import Dump
from ingest.formats.android.anr.threads import DumpedThread
from ingest.formats.fields.times import LEAP_YEAR, are_close, parse_time

#: A text with one of these is about a crash, and so are its threads unless a trace's heading
#: stands above them.
CRASH = re.compile(
    r"Runtime aborting|VM aborting|Aborting thread:|All threads:|Abort message:|Fatal signal \d"
    r"|JNI (?:DETECTED ERROR|ERROR|WARNING)|SIG(?:SEGV|ABRT|BUS|ILL|TRAP|FPE|SYS)\b"
    r"|(?:backtrace|java stacktrace):"
)
#: The thread that a runtime's message is about lists itself, through one of these.
SELF_DUMP = ("art::DumpNativeStack", "art::Thread::DumpStack", "art::Runtime::Abort")
# at java.lang.reflect.Method.invoke (Native method)       An exception has "Native Method".
LIVE_JAVA_FRAME = "(Native method)"


def hangs_among(dumps: list[Dump], text: str) -> Iterator[list[Dump]]:
    """Yield the dumps of each hang: a process's threads and waiting channels are listed apart."""
    headed = [dump for dump in dumps if dump.has_heading and not dump.is_routine]
    bare = [dump for dump in dumps if _is_bare_trace(dump)]
    if bare and CRASH.search(text):
        bare = [dump for dump in bare if _is_from_a_console(dump)]
    # With its heading cut off, the process that hung still comes before the bystanders.
    starts_inside = bool(dumps) and not dumps[0].has_heading and dumps[0].has_end
    if headed and not starts_inside and not _is_of_a_daemon(headed[0]):
        yield from _of_hung_process(headed)
    yield from ([dump] for dump in _without_quotes(bare, headed))


def _of_hung_process(dumps: list[Dump]) -> list[list[Dump]]:
    """The system lists the process that hung first, and then others that may have held it up."""
    hangs = [[dumps[0]]]
    for dump in dumps[1:]:
        first = hangs[-1][0]
        if "Subject" in dump.header or "Crash type" in dump.header:
            hangs.append([dump])
        elif dump.pid == first.pid and _is_same_moment(dump, first):
            hangs[-1].append(dump)
        elif dump.header.get("Cmd line") == first.header.get("Cmd line", ""):
            hangs.append([dump])
    return hangs


def _is_of_a_daemon(dump: Dump) -> bool:
    """Only an app has ANRs. A dump of every process begins with a daemon, named by its path."""
    return dump.header.get("Cmd line", "").startswith("/")


def _is_same_moment(first: Dump, second: Dump) -> bool:
    one, other = parse_time(first.time, LEAP_YEAR), parse_time(second.time, LEAP_YEAR)
    return not (one and other) or are_close(one, other)


def _is_bare_trace(dump: Dump) -> bool:
    main = None if dump.has_heading or dump.is_routine else dump.main_thread()
    if not (main and main.frames) or lists_itself(main):
        return False
    if main.name is not None or main.is_blamed:
        return True
    # A crash's stack is all native and an exception's all Java, where a live thread's has both.
    has_both = main.frames[0].address is not None and main.frames[-1].address is None
    return has_both or any(LIVE_JAVA_FRAME in line.text for line in dump.lines)


def lists_itself(thread: DumpedThread) -> bool:
    return any((frame.function or "").startswith(SELF_DUMP) for frame in thread.frames)


def _is_from_a_console(dump: Dump) -> bool:
    """Play Console and Crashlytics head threads in ways of their own, and only those of an ANR."""
    main = dump.main_thread()
    return bool(main and main.tid and not main.is_from_device)


def _without_quotes(bare: list[Dump], headed: list[Dump]) -> list[Dump]:
    """People quote the main thread above the whole trace. The last of equal stacks is kept."""
    by_stack = {_stack(dump): dump for dump in sorted(bare, key=lambda dump: len(dump.threads))}
    for dump in headed:
        by_stack.pop(_stack(dump), None)
    return list(by_stack.values())


def _stack(dump: Dump) -> tuple[object, ...]:
    main = dump.main_thread()
    if main is None:
        return ()
    return main.system_tid, *((frame.function, frame.line, frame.address) for frame in main.frames)
