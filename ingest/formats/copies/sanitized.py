"""Joining a sanitizer's report with the tombstone or the debugger's stop that it led to.

The result is one crash. The report gives the error and its stacks, and the other copy the facts.
"""

from collections import defaultdict

from ingest.crash import Crash, Frame, Thread
from ingest.formats import sanitizers
from ingest.formats.copies.fill_in import Folds
from ingest.formats.fields.frames import name_frame

#: In the names of the functions and libraries through which a sanitizer ends a process.
RUNTIME_SIGNS = ("libclang_rt.", "__sanitizer", "__asan", "__hwasan", "__tsan", "__ubsan", "__msan")
#: So many frames on top of a stack are searched for them.
SEARCHED = 12


def join_reports(reports: list[Crash], others: list[Crash], folds: Folds) -> list[Crash]:
    """Return the other crashes, and the reports that led to none of them."""
    reports = _without_repeats(reports, folds)
    by_pid: dict[int | None, list[Crash]] = defaultdict(list)
    for each in reports:
        by_pid[each.pid].append(each)
    unclaimed = reports.copy()
    for crash in reversed(others):
        quoted = sanitizers.read_message(crash.message or "")
        # A process may survive many reports, and is ended by the last.
        candidates = (by_pid[crash.pid] or by_pid[None]) if crash.pid else unclaimed
        report = _last_unclaimed(candidates, folds)
        if report and (quoted or _was_ended_by_sanitizer(crash) or _is_same_fault(crash, report)):
            _adopt(crash, max(report, quoted or report, key=_richness))
            folds.fold(report, into=crash)
        elif quoted:
            _adopt(crash, quoted)
    return [report for report in reports if folds.survivor(report) is report] + others


def _last_unclaimed(reports: list[Crash], folds: Folds) -> Crash | None:
    while reports and folds.survivor(reports[-1]) is not reports[-1]:
        reports.pop()
    return reports[-1] if reports else None


def _without_repeats(reports: list[Crash], folds: Folds) -> list[Crash]:
    """Keep the fullest copy of each report. A quoted first or last line is a copy too."""
    kept: dict[object, Crash] = {}
    fullest: dict[str | None, Crash] = {}
    for report in sorted(reports, key=_richness, reverse=True):
        top = tuple(frame.address for frame in report.frames[:2])
        last_line = (report.message or "").strip("'").rpartition("\n")[2]
        key = (report.pid, report.sanitizer_error, last_line, top)
        original = kept.get(key)
        if original is None and _is_quoted_line(report):
            original = fullest.get(report.sanitizer_error)
            if original and report.pid not in (None, original.pid):
                original = None
        if original:
            folds.fold(report, into=original)
        else:
            kept[key] = report
            if not _is_quoted_line(report):
                fullest.setdefault(report.sanitizer_error, report)
    return [report for report in reports if folds.survivor(report) is report]


def _is_quoted_line(report: Crash) -> bool:
    """One line is all of a report only for UBSan."""
    return _is_scant(report) and ": runtime error: " not in (report.message or "")


def _is_scant(report: Crash) -> bool:
    """Tell whether a report has at most a place, or was cut off after its first frame."""
    return not report.frames or (report.partial and len(report.frames) == 1)


def _richness(report: Crash) -> tuple[int, int, int]:
    named = sum(bool(frame.function or frame.file) for frame in report.frames)
    other_frames = sum(len(stack.frames) for stack in report.heap_stacks)
    return len(report.frames), other_frames, named


def _was_ended_by_sanitizer(crash: Crash) -> bool:
    message = crash.message or ""
    if "Sanitizer" in message or message.startswith("====="):
        return True
    if crash.signal not in (None, "SIGABRT", "SIGTRAP") or crash.exception == "EXC_BAD_ACCESS":
        return False
    if not crash.frames:  # libc's one line, or a tombstone's header
        return crash.signal == "SIGABRT" and not message
    names = " ".join(f"{frame.module} {frame.function}" for frame in crash.frames[:SEARCHED])
    return any(sign in names for sign in RUNTIME_SIGNS)


def _is_same_fault(crash: Crash, report: Crash) -> bool:
    """A debugger sees a signal before the sanitizer does, and Android's handlers may too."""
    return report.fault_address is not None and report.fault_address == crash.fault_address


def _adopt(crash: Crash, report: Crash) -> None:
    """Give a crash the error and the stacks of a report."""
    if not (_is_scant(report) and crash.frames):
        _replace_stack(crash, report)
    crash.sanitizer_error, crash.message = report.sanitizer_error, report.message
    crash.causes = list(dict.fromkeys([*report.causes, *crash.causes]))
    crash.fault_address = report.fault_address
    crash.signal = crash.signal or report.signal
    crash.log = report.log or crash.log  # The later one ends with the report's dump of memory.


def _replace_stack(crash: Crash, report: Crash) -> None:
    if crash.frames:
        crash.threads.insert(0, Thread("where the sanitizer stopped the process", crash.frames))
    known = [frame for thread in crash.threads for frame in thread.frames]
    is_comparable = crash.addressing is report.addressing
    stacks = [report.frames, report.racing_frames, *(stack.frames for stack in report.heap_stacks)]
    _complete([frame for stack in stacks for frame in stack], known, is_comparable)
    if not is_comparable:
        for frame in known:  # A crash has one way to count addresses, so these keep only names.
            frame.address = frame.image_offset = None
    crash.addressing, crash.frames = report.addressing, report.frames
    crash.heap_stacks, crash.racing_frames = report.heap_stacks, report.racing_frames
    crash.starts_at_top = report.starts_at_top
    crash.partial, crash.notes = report.partial, report.notes
    # These were taken in the sanitizer's own code.
    crash.registers, crash.instructions = report.registers, []


def _complete(frames: list[Frame], known: list[Frame], is_comparable: bool) -> None:
    """Take build ids and names from a tombstone, since a sanitizer on a device seldom has them."""
    build_ids = {frame.module: frame.build_id for frame in known if frame.module and frame.build_id}
    twins = {(frame.module, frame.image_offset): frame for frame in known if frame.function}
    for frame in frames:
        frame.build_id = frame.build_id or build_ids.get(frame.module or "")
        twin = twins.get((frame.module, frame.image_offset))
        if twin and is_comparable and frame.module and not frame.function:
            name_frame(frame, twin.raw_function, twin.function)
            frame.function_offset = twin.function_offset
