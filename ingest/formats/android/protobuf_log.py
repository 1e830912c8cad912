"""The log buffers of a binary tombstone."""

from collections.abc import Iterator
from typing import Any

from ingest.formats.fields.log import Entry, in_order
from ingest.formats.limits import MAX_LOG_LINES
from symbols.base.text import storable

#: By the number of an `android_LogPriority`.
LEVELS = {2: "V", 3: "D", 4: "I", 5: "W", 6: "E", 7: "F"}
#: Of each buffer. The last of them may be from after the crash.
MAX_MESSAGES = 2 * MAX_LOG_LINES


def log_entries(tombstone: Any) -> list[Entry]:
    """Return the last lines of the crashing process, oldest first."""
    entries: list[Entry] = []
    for buffer in tombstone.log_buffers:
        for message in buffer.messages[-MAX_MESSAGES:]:
            if message.pid == tombstone.pid:
                entries += _entries(message)
    return in_order(entries)


def _entries(message: Any) -> Iterator[Entry]:
    """A message may have several lines, which logcat would print apart."""
    time, tag = storable(message.time), storable(message.tag).strip()
    for line in storable(message.text).splitlines():
        if line.strip():
            yield Entry(time, message.tid, LEVELS.get(message.priority), tag, line.strip())
