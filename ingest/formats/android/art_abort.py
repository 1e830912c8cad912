"""What ART logs as it aborts. A log that is filtered by app has this, but not the tombstone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ingest.crash import Crash
from ingest.formats.android.anr.selection import lists_itself
from ingest.formats.android.anr.threads import DumpedThread, thread_of_heading
from ingest.formats.android.header import new_crash
from ingest.formats.fields.writers import lines_by_process, take_stamp
from ingest.formats.unwrap import Document, Line

ABORTING = "Runtime aborting"
JNI_ERROR = "JNI DETECTED ERROR"
MARKERS = (ABORTING, JNI_ERROR)

# java_vm_ext.cc:542] JNI DETECTED ERROR IN APPLICATION     art/runtime/runtime.cc:284]
PLACE = re.compile(r"[\w/-]{1,80}+\.(?:cc|h):\d{1,6}+\]")
MAX_MESSAGE_LINES = 5


@dataclass(slots=True)
class _Entry:
    """One call of ART's logger, which starts each of its lines with the place of that call."""

    place: str
    first_line: Line
    texts: list[str] = field(default_factory=list)


def read(document: Document) -> Iterator[Crash]:
    """Mark no line as read: all stay in the log of the tombstone that may follow."""
    if not document.has_any(MARKERS):
        return
    for lines in lines_by_process(document):
        entries = _entries(lines)
        for entry, following in zip(entries, [*entries[1:], None], strict=False):
            if entry.texts[0].startswith(ABORTING):
                continue
            if following and following.texts[0].startswith(ABORTING):
                yield _crash(entry, following.texts)
            elif entry.texts[0].startswith(JNI_ERROR) and _threads(entry.texts):
                yield _crash(entry, [])


def _entries(lines: list[Line]) -> list[_Entry]:
    entries: list[_Entry] = []
    for line in lines:
        place = PLACE.match(line.text)
        if not place or (line.stamp and line.stamp.level not in ("F", "A", None)):
            continue
        if not entries or entries[-1].place != place[0]:
            entries.append(_Entry(place[0], line))
        entries[-1].texts.append(line.text[place.end() :].strip())
    return entries


def _crash(reason: _Entry, dump: list[str]) -> Crash:
    crash = new_crash("art")
    take_stamp(crash, reason.first_line)
    crash.message = f"{reason.place} {_message(reason.texts)}"
    # A JNI error may list its own thread. Among all threads, the one that aborts lists the others.
    threads = [*_threads(reason.texts), *filter(lists_itself, _threads(dump))]
    if threads:
        thread = threads[0]
        crash.frames, crash.starts_at_top = thread.frames, thread.starts_at_top
        crash.thread_name, crash.tid = thread.name, thread.system_tid
    return crash


def _message(texts: list[str]) -> str:
    lines = []
    for text in texts[:MAX_MESSAGE_LINES]:
        if thread_of_heading(text):
            break
        lines.append(text)
    return "\n".join(lines).strip()


def _threads(texts: list[str]) -> list[DumpedThread]:
    threads: list[DumpedThread] = []
    for text in texts:
        if text.startswith("Pending exception"):  # Its Java frames are no thread's.
            break
        if thread := thread_of_heading(text):
            threads.append(thread)
        elif threads:
            threads[-1].take(text.lstrip("|- "))
    return [thread for thread in threads if thread.frames]
