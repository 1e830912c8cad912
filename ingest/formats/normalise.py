"""Normalising every crash, whichever reader found it."""

from ingest.crash import Crash, Frame, Kind
from ingest.formats.fields.frames import mark_doubtful_names
from ingest.formats.fields.os_versions import is_beta
from ingest.formats.fields.partial import mark_partial, note_dropped_frames
from ingest.formats.limits import ReportLimits

MAX_MESSAGE = 8_000
MAX_FACT = 200
SHORT_FACTS = (
    "os_version",
    "os_build",
    "device",
    "process",
    "app_version",
    "signal",
    "exception",
    "code",
    "thread_name",
)


def normalise(crash: Crash, limits: ReportLimits) -> None:
    if not crash.frames:
        crash.frames, crash.exception_frames = crash.exception_frames, []
    if not (crash.frames or crash.dump or crash.kind is Kind.MEMORY):
        mark_partial(crash, "The report lists no frames for the crashed thread.")
    elif not crash.starts_at_top:
        mark_partial(crash, "The top of the stack is missing.")
    note_dropped_frames(crash, len(crash.frames), limits.max_frames)
    for stack in filter(None, _stacks(crash)):
        del stack[limits.max_frames :]
        mark_doubtful_names(stack, crash.addressing)
    crash.beta = crash.beta or is_beta(crash.os_name, crash.os_version, crash.os_build)
    if crash.os_version:  # stated by another copy
        crash.suggested_os_name = crash.suggested_os_version = None
    crash.message = crash.message[:MAX_MESSAGE] if crash.message else None
    for fact in SHORT_FACTS:
        if (value := getattr(crash, fact)) is not None:
            setattr(crash, fact, value[:MAX_FACT] or None)


def _stacks(crash: Crash) -> list[list[Frame]]:
    others = [thread.frames for thread in (*crash.threads, *crash.heap_stacks)]
    return [crash.frames, crash.exception_frames, crash.racing_frames, *others]
