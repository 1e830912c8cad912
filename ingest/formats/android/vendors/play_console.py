"""Play Console blanks the pid, and puts the signal or the abort message above the report."""

from collections import defaultdict

from ingest.crash import Frame
from ingest.formats.android.draft import Draft
from ingest.formats.fields.frames import MAX_FUNCTION_SIZE

#: How the commonest abort messages begin. Play Console prints one, unlabelled, above the report.
ABORT_MESSAGES = (
    "terminating ",
    "JNI DETECTED ERROR",
    "JNI ERROR",
    "Scudo ERROR",
    "FORTIFY: ",
    "[FATAL:",
    "Pure virtual function called",
    "stack corruption detected",
    "Check failed: ",
    "fdsan: ",
    "ubsan: ",
)


def matches(draft: Draft) -> bool:
    return draft.crash.pid == 0


def message_in_title(text: str) -> str | None:
    """Return the abort message, if that is what the line above a report holds."""
    title = text.removeprefix("- ")
    return title if title.startswith(ABORT_MESSAGES) else None


def signal_in_title(draft: Draft) -> str | None:
    """Return the signal, if that line is all that came before a banner."""
    return draft.header["signal"] if draft.header.keys() == {"signal"} else None


def is_unknown_frame(text: str, draft: Draft | None) -> bool:
    return text == "Unknown" and draft is not None and draft.header.get("pid", "").startswith("0,")


def as_numbered_frame(text: str) -> str | None:
    """Rewrite a frame from before 2018, "native: pc 0001a9c6 /system/...", as a tombstone's."""
    return text.replace("native:", "#0", 1) if text.startswith("native: pc ") else None


def drop_false_offsets(frames: list[Frame]) -> None:
    """Play Console prints one large number, for a whole library, in place of function offsets."""
    suspects = defaultdict(list)
    for frame in frames:
        if frame.function_offset and frame.function_offset > MAX_FUNCTION_SIZE:
            suspects[frame.function_offset].append(frame)
    for offset, sharing in suspects.items():
        addresses = {frame.address or 0 for frame in sharing}
        if len(addresses) > 1 or offset > max(addresses):
            # One name at several places is the nearest export of a stripped library.
            is_stripped = len({frame.function for frame in sharing}) < len(addresses)
            for frame in sharing:
                frame.function_offset, frame.name_is_doubtful = None, is_stripped
