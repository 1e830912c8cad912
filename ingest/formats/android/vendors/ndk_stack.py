"""ndk-stack adds functions and source lines to a tombstone's frames."""

from ingest.crash import Frame, InlinedCall
from ingest.formats.android.draft import Draft
from ingest.formats.android.frame_parts import SOURCE, parse_symbol_into, set_source
from ingest.formats.fields.frames import name_frame
from symbols.binaries.demangle.names import demangle


def matches(draft: Draft) -> bool:
    return "Crash dump" in draft.header.get("banner", "")


def take_source_line(draft: Draft, text: str) -> bool:
    """Take a source line, which follows a line with its function. Inlined calls come first."""
    function = draft.last_text
    if not (draft.crash.format == "ndk-stack" and draft.stack and function and SOURCE.match(text)):
        return False
    frame = draft.stack[-1]
    if function != "??":
        if frame.file:
            frame.inlined.append(InlinedCall(frame.function, frame.file, frame.line))
        name_frame(frame, frame.raw_function or function, function)
        set_source(frame, text)
    draft.last_text = ""
    return True


def split_off_routine(text: str) -> tuple[str, str]:
    """Return what old versions append to a frame after "Routine", or "", and the text before it."""
    if "Routine " not in text:
        return "", text
    before, _, routine = f": {text}".partition(": Routine ")
    return routine, before.removeprefix(": ")


def add_routine(frame: Frame, routine: str) -> None:
    """Add that function and its source. It may lack the class that the tombstone printed."""
    if not routine or routine.startswith("??"):
        return
    printed = frame.raw_function
    parse_symbol_into(frame, routine.partition(" (discriminator ")[0])
    if printed and f"::{frame.function}(" in demangle(printed):
        name_frame(frame, printed)
