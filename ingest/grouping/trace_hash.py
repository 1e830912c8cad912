"""The trace hash, by which a stack that was seen before is recognised without resolving it."""

import hashlib
from collections.abc import Sequence

from ingest.crash import Crash, Frame, Kind
from ingest.grouping.calls import DEDUPLICATED, PAGE_MASK
from ingest.grouping.kinds import termination_label
from ingest.grouping.libraries import is_system
from ingest.grouping.sanitizers import as_signal
from ingest.grouping.text.gists import beyond_masked
from ingest.grouping.text.messages import bare_exception, masked, panic_place
from ingest.grouping.threads import thread_that_may_count

#: Unlike other placeholders, these mean something: newer lldb puts an address in the name.
_TELLING_PLACEHOLDERS = (DEDUPLICATED, "___lldb_unnamed_symbol_")


def hash_trace(crash: Crash) -> str:
    """Hash all that resolving and signing read from an unresolved crash, less load addresses."""
    return _hash(_first_lines(crash) + _later_lines(crash))


def old_trace_hash(crash: Crash) -> str:
    """Return the hash that release 0.1.0 gave, which crashes with different keys could share."""
    return _hash(_first_lines(crash))


def refines_old_hash(crash: Crash) -> bool:
    """Tell whether the two hashes differ. For most crashes they do not."""
    return bool(_later_lines(crash))


def _later_lines(crash: Crash) -> list[str]:
    """Return what the old hash lacks."""
    lines = []
    if label := termination_label(crash):
        lines.append(label)
    if crash.sanitizer_error:
        lines += [crash.sanitizer_error, *_lines(crash.racing_frames)]
    if thread := thread_that_may_count(as_signal(crash)):
        lines.append(f"on thread {thread}")
    if exception := bare_exception(crash.message):
        lines.append(f"threw {exception}")
    if place := panic_place(crash.message):
        lines.append(f"panicked at {place}")
    lines += beyond_masked(crash.message)
    frames = [*crash.frames, *crash.exception_frames, *crash.racing_frames]
    for position, frame in enumerate(frames):
        if _raw_name_counts(frame):
            lines.append(f"{position} is {frame.raw_function}")
    return lines


def _raw_name_counts(frame: Frame) -> bool:
    if not frame.raw_function or frame.raw_function == frame.function:
        return False
    if frame.language:  # An R8 mapping is searched by it.
        return True
    return not frame.function and frame.raw_function.startswith(_TELLING_PLACEHOLDERS)


def _first_lines(crash: Crash) -> list[str]:
    lines = [
        f"{crash.addressing} {crash.platform} {crash.arch} {crash.starts_at_top}",
        f"{crash.signal} {crash.exception} {crash.code}",
        f"{bool(crash.message)} {masked(crash.message)}",
        *_lines(crash.frames),
        "thrown from",
        *_lines(crash.exception_frames),
    ]
    if crash.kind is not Kind.NATIVE:
        lines.append(crash.kind)
    return lines


def _hash(lines: list[str]) -> str:
    return hashlib.sha256("\0".join(lines).encode(errors="replace")).hexdigest()[:32]


def _lines(frames: Sequence[Frame]) -> list[str]:
    first_addresses: dict[str, int] = {}
    lines = []
    for frame in frames:
        where: object = frame.image_offset
        if where is None and (address := frame.address) is not None:
            first = first_addresses.setdefault(frame.module, address) if frame.module else address
            where = (address - first, address & PAGE_MASK)
        # A placeholder's number changes with every run of lldb, so only its presence counts.
        name = frame.function or bool(frame.raw_function)
        line = (
            f"{frame.module}\0{frame.build_id}\0{where}\0{name}\0{frame.function_offset}"
            f"{' system' if is_system(frame) else ''}"
        )
        if frame.file or frame.inlined or frame.is_inlined or frame.name_is_doubtful:
            line += repr(
                (frame.file, frame.line, frame.inlined, frame.is_inlined, frame.name_is_doubtful)
            )
        if frame.language or frame.trust:
            line += f" {frame.language} {frame.trust}"
        if frame.language:
            line += f" {frame.line} {frame.column}"
        lines.append(line)
    return lines
