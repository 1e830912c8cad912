"""Marking a report that was cut off."""

from ingest.crash import Crash

FRAMES_LEFT_OUT = "Some frames are left out of the backtrace."
DUMP_CUT_OFF = "The dump ends before its stack does."


def mark_partial(crash: Crash, note: str) -> None:
    crash.partial = True
    if note not in crash.notes:
        crash.notes.append(note)


def note_dropped_frames(crash: Crash, count: int, limit: int) -> None:
    if count > limit:
        mark_partial(
            crash, f"Only the top {limit:,} of {count:,} frames are kept (CRASHBOARD_MAX_FRAMES)."
        )
