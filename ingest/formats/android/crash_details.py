"""The named values that a process registers with libc, for its tombstone to list.

They end the crash's log, which stays in the upload and never goes upstream.
"""

from ingest.crash import LogLine
from ingest.formats.limits import MAX_LOG_LINES, MAX_LOG_TEXT

# Extra crash detail: model: 'whisper-small'
HEADING = "Extra crash detail: "


def detail_line(name: str, value: str) -> LogLine:
    return LogLine(f"{name}: {value}"[:MAX_LOG_TEXT], category="crash detail")


def printed_details(lines: list[str]) -> list[LogLine]:
    details = []
    for line in lines[:MAX_LOG_LINES]:
        name, _, value = line.removeprefix(HEADING).partition(": '")
        details.append(detail_line(name, value.removesuffix("'")))
    return details
