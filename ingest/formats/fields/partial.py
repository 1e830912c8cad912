"""Marking a report that was cut off."""

from ingest.crash import Crash


def mark_partial(crash: Crash, note: str) -> None:
    crash.partial = True
    if note not in crash.notes:
        crash.notes.append(note)
