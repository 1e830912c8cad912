"""The trace hash, by which a stack that was seen before is recognised without resolving it."""

import hashlib
from collections.abc import Sequence

from ingest.crash import Crash, Frame, Kind
from ingest.grouping.calls import PAGE_MASK
from ingest.grouping.kinds import termination_label
from ingest.grouping.libraries import is_system
from ingest.grouping.text.messages import masked


def hash_trace(crash: Crash) -> str:
    """Hash all that resolving and signing read from an unresolved crash, less load addresses."""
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
    if label := termination_label(crash):
        lines.append(label)
    if crash.sanitizer_error:
        lines += [crash.sanitizer_error, *_lines(crash.racing_frames)]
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
