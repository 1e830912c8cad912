"""What the crashing process logged last, from logcat or from the copy in a tombstone."""

from collections import defaultdict, deque
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from ingest.crash import Crash, LogLine
from ingest.formats.fields.times import parse_time
from ingest.formats.limits import MAX_LOG_LINES, MAX_LOG_TEXT
from ingest.formats.unwrap import Line

LEVELS = {
    "V": "verbose",
    "D": "debug",
    "I": "info",
    "W": "warning",
    "E": "error",
    "F": "fatal",
    "A": "fatal",
}
#: A tombstone's time is that of the dump, which a busy device starts seconds after the signal.
JUST_BEFORE = timedelta(seconds=10)
#: More fatal lines in a row are a dump of threads, whose first line may be missing.
MAX_FATAL_LINES = 30
#: Clocks that differ by more are in different zones.
SAME_CLOCK = timedelta(minutes=10)
HALF_A_YEAR = timedelta(days=183)


class Entry(NamedTuple):
    """One line of logcat, as it was written."""

    time: str | None
    tid: int | None
    #: Its letter.
    level: str | None
    tag: str | None
    text: str


class RecentLines:
    """The last lines of each process, as a log is read from its top."""

    def __init__(self) -> None:
        self._by_pid: dict[str, deque[Line]] = defaultdict(lambda: deque(maxlen=MAX_LOG_LINES))

    def add(self, line: Line) -> None:
        if line.text and line.stamp and line.stamp.pid:
            self._by_pid[line.stamp.pid].append(line)

    def take(self, pid: str | None) -> list[Line]:
        """Hand over the lines of a process that has died. Its id may be used again."""
        return list(self._by_pid.pop(pid or "", ()))


def entries_of(lines: Iterable[Line]) -> list[Entry]:
    entries = []
    for line in lines:
        stamp = line.stamp
        if stamp and line.text:
            tid = int(stamp.tid) if stamp.tid else None
            entries.append(Entry(stamp.time, tid, stamp.level, stamp.tag, line.text))
    return entries


def set_log(
    crash: Crash, entries: list[Entry], reported_at: str | None = None, *, is_brief: bool = False
) -> None:
    """Give a crash its log, and its thread's last fatal words if it has no abort message.

    `reported_at` is the time that the same log gives for the crash's report.
    """
    crashed_at = _time_on_the_logs_clock(crash, reported_at)
    end = len(entries)
    while end and _is_after(_log_line(entries[end - 1], crash, crashed_at), crash):
        end -= 1
    kept = entries[:end][-MAX_LOG_LINES:]
    own = [entry for entry in kept if _is_in_crashed_thread(entry, crash) is not False]
    newest_first = (_log_line(entry, crash, crashed_at) for entry in reversed(own))
    crash.message = crash.message or _fatal_message(newest_first)
    if is_brief:
        crash.log = [LogLine("")] * len(kept)
    else:
        crash.log = [_log_line(entry, crash, crashed_at) for entry in kept]


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    """Interleave the buffers of a tombstone's log. Its file lists their last lines twice."""
    distinct = sorted(dict.fromkeys(entries), key=lambda entry: entry.time or "")
    # A time starts with its month, so December must be put back before January.
    if distinct and (distinct[0].time or "").startswith("01-"):
        distinct.sort(key=lambda entry: not (entry.time or "").startswith("12-"))
    return distinct


def _time_on_the_logs_clock(crash: Crash, reported_at: str | None) -> datetime | None:
    """Android Studio shows a log in the computer's zone, and the tombstone has the device's."""
    if not crash.occurred_at:
        return None
    crashed_at = crash.occurred_at.replace(tzinfo=None)
    difference = _time_before(crashed_at, reported_at)
    if difference is not None and abs(difference) > SAME_CLOCK:
        return crashed_at - difference
    return crashed_at


def _time_before(moment: datetime, text: str | None) -> timedelta | None:
    """Return how long before a moment a log's time lies. Most such times have no year."""
    for year in (moment.year, moment.year - 1, moment.year + 1):
        time = parse_time(text, year)
        if time and abs(moment - time.replace(tzinfo=None)) <= HALF_A_YEAR:
            return moment - time.replace(tzinfo=None)
    return None


def _log_line(entry: Entry, crash: Crash, crashed_at: datetime | None) -> LogLine:
    return LogLine(
        text=entry.text[:MAX_LOG_TEXT],
        level=LEVELS.get(entry.level or ""),
        category=entry.tag or None,
        before_crash=_time_before(crashed_at, entry.time) if crashed_at else None,
        in_crashed_thread=_is_in_crashed_thread(entry, crash),
    )


def _is_in_crashed_thread(entry: Entry, crash: Crash) -> bool | None:
    return entry.tid == crash.tid if entry.tid and crash.tid else None


def _is_after(line: LogLine, crash: Crash) -> bool:
    """Other threads go on logging while the tombstone is written."""
    if line.in_crashed_thread or line.before_crash is None or not crash.occurred_at:
        return False
    has_whole_seconds = not crash.occurred_at.microsecond
    return line.before_crash < timedelta(seconds=-1 if has_whole_seconds else 0)


def _fatal_message(newest_first: Iterable[LogLine]) -> str | None:
    """Return the fatal lines with which the crashed thread's log ends, if they are recent."""
    fatal: list[str] = []
    for line in newest_first:
        if line.text.startswith("Fatal signal "):
            continue
        is_recent = line.before_crash is None or line.before_crash <= JUST_BEFORE
        if line.level != "fatal" or not is_recent:
            break
        fatal.append(line.text)
    if not fatal or len(fatal) > MAX_FATAL_LINES:
        return None
    return "\n".join(reversed(fatal))
