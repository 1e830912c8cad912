"""Sorting the lines of a trace into dumps: the threads of one process at one moment."""

import re
from dataclasses import dataclass, field

from ingest.formats.android.anr.threads import DumpedThread, thread_of_heading
from ingest.formats.android.vendors import crashlytics
from ingest.formats.unwrap import Line

# ----- pid 4100 at 2026-03-04 10:11:12.123456789+0100 -----
# ----- Waiting Channels: pid 4100 at 2026-03-04 10:11:12 -----
START = re.compile(r"----- (?:Waiting Channels: )?pid (?P<pid>\d{1,9}+) at (?P<time>\d[^ ]*+ \S++)")
# ----- end 4100 -----       and xCrash's
END = re.compile(r"----- end \d|\+\+\+ \+\+\+ \+\+\+ ")
# ------ VM TRACES JUST NOW (/data/anr/dumptrace_Ab3xYz: 2026-03-04 10:11:12) ------
SECTION = re.compile(r"------ (?P<title>[A-Z][A-Z ]++)")
# Cmd line: com.example.notes     Crash type: 'anr'     Subject: Input dispatching timed out
FIELD = re.compile(
    r"(?P<key>Subject|Cmd line|Build fingerprint|ABI|Crash type|Crash time|App ID|App version)"
    r": (?P<value>.++)"
)
# # Version: 1.2 (34)       at the head of a download from Crashlytics
EXPORT_FIELD = re.compile(r"# (?P<key>Application|Version|Date): (?P<value>.++)")
# pid: 4100  >>> com.example.notes <<<       from xCrash
XCRASH_PID = re.compile(r"pid: (?P<pid>\d{1,9}+) ++>>> ")
# sysTid=4100     futex_wait_queue_me     sysTid=4100     state=S    futex_wait_queue_me
WAITING_CHANNEL = re.compile(
    r"sysTid=(?P<tid>\d{1,9}+) ++(?:state=\S ++)?(?P<function>[\w.]{1,80}+)$"
)
# #00 pc 0004df5c     backtrace:     Caused by: java.lang.IllegalStateException
NEW_STACK = re.compile(r"^(?:native: )?#|:$|Exception|Error")
# ... tid=1 Blocked | group="main" ... at a.B.c(B.kt:1) - locked <0x01> ...       on one line
LOST_BREAK = re.compile(
    r" (?:[|-] (?=[a-zA-Z ]{1,12}+=|locked |waiting |sleeping )|(?=at [\w$]++\.[\w$.<>-]++ ?\("
    r'|native: |----- (?:pid|end|Waiting) |Cmd line: |"[^"]{1,99}+" (?:daemon |prio=|tid=)))'
)


@dataclass(slots=True)
class Dump:
    #: Its own fields and those above it, under a tombstone's names.
    header: dict[str, str]
    pid: int | None = None
    time: str | None = None
    #: It has a line that only traces have, so it is no thread list from another kind of report.
    has_heading: bool = False
    has_end: bool = False
    #: It is in the part of a bugreport that lists every process, whether it hung or not.
    is_routine: bool = False
    threads: list[DumpedThread] = field(default_factory=list)
    tids: set[int] = field(default_factory=set)
    #: The kernel's function in which the main thread sleeps, or "0" if it is running.
    waiting_channel: str | None = None
    lines: list[Line] = field(default_factory=list)

    def main_thread(self) -> DumpedThread | None:
        return next((thread for thread in self.threads if thread.is_main(self.pid)), None)


def dumps_in(lines: list[Line]) -> list[Dump]:
    sorter = _Sorter()
    for line in lines:
        if sorter.may_take(line):
            for text in LOST_BREAK.split(line.text):
                sorter.take(line, text)
    return sorter.dumps


class _Sorter:
    def __init__(self) -> None:
        self.dumps: list[Dump] = []
        self.dump: Dump | None = None
        self.thread: DumpedThread | None = None
        #: The fields since the last dump, which describe the next.
        self.header: dict[str, str] = {}
        #: In a log, the tag under which the open dump is written.
        self.tag: str | None = None
        self.is_routine = False
        self.last_text = ""

    def may_take(self, line: Line) -> bool:
        """In a log, only threads below a heading count. A runtime that aborts logs none."""
        return not line.tag or line.tag == self.tag or bool(START.match(line.text))

    def take(self, line: Line, text: str) -> None:
        if start := START.match(text):
            dump = self._begin(has_heading=True)
            dump.pid, dump.time = int(start["pid"]), start["time"]
            self.tag = line.tag
        elif text and self._take_text(text) and self.dump:
            self.dump.lines.append(line)
        self.last_text = text

    def _take_text(self, text: str) -> bool:
        if thread := thread_of_heading(text) or self._thread_of_two_lines(text):
            self._add_thread(thread)
        elif self.thread and not self.thread.is_whole and self.thread.take(text):
            pass
        elif END.match(text):
            if self.dump:
                self.dump.has_end = True
            self._end()
        elif section := SECTION.match(text):
            self._end()
            self.is_routine = section["title"].startswith("VM TRACES JUST NOW")
        else:
            return self._take_field(text) or self._take_other(text)
        return True

    def _thread_of_two_lines(self, text: str) -> DumpedThread | None:
        """Crashlytics' page has a thread's numbers on the line below its name."""
        return thread_of_heading(f"{self.last_text}:{text}") if text.startswith("tid=") else None

    def _begin(self, *, has_heading: bool = False) -> Dump:
        self.dump = Dump(self.header, has_heading=has_heading, is_routine=self.is_routine)
        self.dumps.append(self.dump)
        self.thread, self.header = None, {}
        return self.dump

    def _end(self) -> None:
        self.dump, self.thread, self.tag, self.header = None, None, None, {}

    def _add_thread(self, thread: DumpedThread) -> None:
        dump, above = self.dump, self.thread
        if dump and above and above.tid and above.tid == thread.tid and not above.frames:
            self.thread = dump.threads[-1] = thread  # Play Console once printed headings twice.
            return
        if not dump or thread.tid in dump.tids:
            dump = self._begin()
        dump.threads.append(thread)
        if thread.tid:
            dump.tids.add(thread.tid)
        self.thread = thread

    def _take_field(self, text: str) -> bool:
        if match := FIELD.match(text):
            fields = {match["key"]: match["value"].strip("'")}
        elif match := EXPORT_FIELD.match(text):
            fields = crashlytics.export_field(match["key"], match["value"])
        else:
            return False
        if self.dump and (self.dump.threads or "Subject" in fields):
            self._end()
        (self.dump.header if self.dump else self.header).update(fields)
        return True

    def _take_other(self, text: str) -> bool:
        if self.dump and (channel := WAITING_CHANNEL.match(text)):
            if int(channel["tid"]) == self.dump.pid:
                self.dump.waiting_channel = channel["function"]
        elif self.header.get("Crash type") == "anr" and (xcrash := XCRASH_PID.match(text)):
            self._begin(has_heading=True).pid = int(xcrash["pid"])
        elif self._may_be_headless(text):
            return self._take_headless(text)
        else:
            if self.thread and self.thread.frames and self._ends_stack(text):
                self.thread = None
            return False
        return True

    def _may_be_headless(self, text: str) -> bool:
        """People paste a main thread from Play Console without its heading, and often several."""
        follows_trace = self.dump and (self.dump.has_heading or self.dump.tids)
        return not follows_trace and text.startswith(("#", "at ", "native: "))

    def _take_headless(self, text: str) -> bool:
        thread = DumpedThread(None)
        thread.take(text)
        if thread.frames:
            self._begin()
            self._add_thread(thread)
        return bool(thread.frames)

    def _ends_stack(self, text: str) -> bool:
        """One strange line may be a damaged frame. A new paragraph is another matter."""
        return not self.last_text or bool(NEW_STACK.search(text))
