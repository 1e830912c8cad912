"""Turning a finished draft into a crash, if its lines add up to one."""

import re

from ingest.crash import SANITIZER_SIGNALS, Addressing, Crash, Frame, Thread
from ingest.formats.fields import log
from ingest.formats.fields.partial import FRAMES_LEFT_OUT, mark_partial
from ingest.formats.fields.times import set_time
from ingest.formats.sanitizers import lines
from ingest.formats.sanitizers.draft import Draft
from ingest.formats.sanitizers.frames import is_whole, parse_frame, parse_stack
from ingest.formats.sanitizers.platforms import set_platform

FORMAT = "sanitizer"
#: For a report that lacks both its first line and its summary.
UNNAMED_ERROR = "invalid access"
MIN_BARE_FRAMES = 2
#: Every stack of these has a heading, and the first is the nearest to a cause.
ERRORS_WITH_NO_ACCESS = ("lock-order-inversion", "thread leak")
# " at 0x7b0400000004"     " (tid=4243, running)"     " (mutexes: write M0)"     " here:"
HEADING_DETAILS = re.compile(
    r" at 0x[0-9a-f]++| \((?:0x|tid=|mutexes:)[^)]{0,200}+\)|(?: here| at)?:$"
)


def to_crash(draft: Draft) -> Crash | None:
    is_access = draft.stack.lines and (draft.access or _locates_an_address(draft))
    if draft.is_leak or not (draft.headline or is_access):
        return None
    # An offset is a virtual address, also on Apple's systems, and is already moved into the call.
    crash = Crash(FORMAT, Addressing.ELF, pid=draft.pid, causes=draft.diagnoses)
    message_lines = [draft.last_words, draft.headline, draft.access]
    crash.message = "\n".join(filter(None, message_lines)) or None
    crash.sanitizer_error = draft.error or _error_without_headline(draft)
    _set_signal(crash, draft.headline or "")
    _set_frames(crash, draft)
    _set_other_stacks(crash, draft)
    set_platform(crash, draft)
    if name := lines.THREAD_NAME.search(draft.access or ""):
        crash.thread_name = name["name"]
    if draft.stamp:
        set_time(crash, draft.stamp.time)
        log.set_log(crash, log.entries_of(draft.logged))
    return crash


def to_bare_crash(draft: Draft) -> Crash | None:
    """Return the crash of a stack that has no line of a report around it."""
    stack = draft.stack
    if draft.is_leak or stack.first_number or len(stack.lines) < MIN_BARE_FRAMES:
        return None
    if not all(map(is_whole, stack.lines[:MIN_BARE_FRAMES])):
        return None
    crash = Crash(FORMAT, Addressing.ELF, frames=parse_stack(stack.lines))
    mark_partial(crash, "The lines above the stack, which say what the error was, are missing.")
    set_platform(crash, draft)
    return crash


def _locates_an_address(draft: Draft) -> bool:
    """Such a line comes right below the stack of an access."""
    return any(" is located " in text for text in draft.diagnoses)


def _error_without_headline(draft: Draft) -> str:
    """ASan and HWASan write "READ" and "WRITE", where TSan has "Read" and "Write"."""
    access = draft.access or ""
    if " access " in access:
        return "Swift access race"
    return "data race" if access.startswith(("Read", "Write", "Atomic")) else UNNAMED_ERROR


def _set_signal(crash: Crash, headline: str) -> None:
    crash.signal = SANITIZER_SIGNALS.get(crash.sanitizer_error or "")
    if crash.signal:
        for register in lines.REGISTER.finditer(headline):
            crash.registers[register["name"]] = int(register["value"], 16)
    if crash.is_memory_fault and (fault := lines.FAULT_ADDRESS.search(headline)):
        crash.fault_address = int(fault["address"], 16)


def _set_frames(crash: Crash, draft: Draft) -> None:
    stack = draft.stack
    if not stack.lines and draft.other_stacks and draft.error in ERRORS_WITH_NO_ACCESS:
        stack = draft.other_stacks[0]
    if stack.lines and (stack.heading or _is_stack_of_error(draft)):
        crash.frames = parse_stack(stack.lines)
        crash.starts_at_top = stack.first_number == 0
        if stack.last_number - stack.first_number >= len(stack.lines):
            mark_partial(crash, FRAMES_LEFT_OUT)
        if not (draft.has_summary or draft.other_stacks or draft.diagnoses):
            mark_partial(crash, "The report ends with this stack, which may be cut off.")
    elif frame := _frame_of_place(draft):
        crash.frames = [frame]
        mark_partial(crash, "The report names the place of the error, and has no stack for it.")


def _is_stack_of_error(draft: Draft) -> bool:
    """Where a report's top is cut off, its first frames may be those of any of its stacks."""
    if draft.access or not (draft.headline or "").startswith("SUMMARY"):
        return True
    # These come only below the error's own stack.
    headings = [stack.heading or "" for stack in draft.other_stacks]
    if _locates_an_address(draft) or draft.error in SANITIZER_SIGNALS:
        return True
    if any(heading.startswith("Previous") for heading in headings):
        return True
    place = _frame_of_place(draft)
    top = parse_frame(draft.stack.lines[0])
    if not (place and place.function):
        return False
    return (place.function, place.line) == (top.function, top.line)


def _frame_of_place(draft: Draft) -> Frame | None:
    """Read "pen.cpp:17:3 in draw" or "(libink.so+0x1a2c) in draw" as a frame."""
    where, _, function = (draft.place or "").partition(" in ")
    frame = parse_frame(f"{function} {where}".strip())
    return frame if frame.file or frame.module else None


def _set_other_stacks(crash: Crash, draft: Draft) -> None:
    for stack in draft.other_stacks:
        if not (stack.heading and stack.lines):
            continue
        name = HEADING_DETAILS.sub("", stack.heading).removeprefix("Location is ")
        crash.heap_stacks.append(Thread(name[0].lower() + name[1:], parse_stack(stack.lines)))
        is_other_access = stack.heading.startswith("Previous")
        if is_other_access and "race" in (crash.sanitizer_error or ""):
            crash.racing_frames = parse_stack(stack.lines)
