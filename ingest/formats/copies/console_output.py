"""Folding what a runtime printed as it died into the report of that death beside it.

Such output has no identity, and often no pid or time. That both are in one file is the evidence,
so this is done file by file.
"""

from ingest.crash import Crash
from ingest.formats.copies.compare import differ
from ingest.formats.copies.fill_in import fill_in
from ingest.formats.fields.times import are_close, are_close_in_some_zone

#: The formats, from the one that says most. Each may belong to any report that says more.
CONSOLE_FORMATS = ("dart", "godot", "rust", "art", "terminate")
#: Beside reports, one of these counts only if it is surely another process's.
LAST_WORDS = ("art", "terminate")
RUST_RUNTIME = ("std::", "core::", "alloc::", "<std::", "<core::", "<alloc::", "_", "rust_")


def fold_console_output(crashes: list[Crash]) -> list[Crash]:
    """Return the crashes of one file, without the console output that belongs to another."""
    if len(crashes) < 2:
        return crashes
    reports = [crash for crash in crashes if crash.format not in CONSOLE_FORMATS]
    for format in CONSOLE_FORMATS:
        outputs = _without_repeats([crash for crash in crashes if crash.format == format])
        if outputs:
            reports += _fold(outputs, reports)
    return reports


def _without_repeats(outputs: list[Crash]) -> list[Crash]:
    """People quote a dump's first lines above it, and some programs log it twice."""
    kept: list[Crash] = []
    for output in outputs:
        if kept and _is_start_of(output, kept[-1]):
            continue
        if kept and _is_start_of(kept[-1], output):
            kept.pop()
        kept.append(output)
    return kept


def _is_start_of(quote: Crash, whole: Crash) -> bool:
    if differ(quote, whole, ("pid", "signal")) or not _is_same_moment(quote, whole):
        return False
    quoted_frames = [(frame.address, frame.function) for frame in quote.frames]
    top = [(frame.address, frame.function) for frame in whole.frames[: len(quote.frames)]]
    first_line = (quote.message or "").partition("\n")[0]
    return quoted_frames == top and (whole.message or "").startswith(first_line)


def _fold(outputs: list[Crash], reports: list[Crash]) -> list[Crash]:
    """Fold outputs of one format into their reports, and return those that have none."""
    by_pid = {report.pid: report for report in reports if report.pid}
    # A libc notice and its tombstone, which are not merged yet, are one process.
    is_one_process = len({report.pid or id(report) for report in reports}) == 1
    lacks_pids = any(not report.pid for report in reports)
    alone = []
    for output in outputs:
        report = by_pid.get(output.pid or 0)
        if report is None and is_one_process and output is outputs[-1]:
            report = reports[-1] if _may_be_one_death(output, reports[-1]) else None
        if report and _is_same_moment(output, report) and not _was_survived(output, report):
            _take_from(output, report)
        elif not (output.format in LAST_WORDS and reports and (lacks_pids or not output.pid)):
            alone.append(output)
    return alone


def _is_same_moment(first: Crash, second: Crash) -> bool:
    if not (first.occurred_at and second.occurred_at):
        return True
    # A console's time has no zone, so the pid is the better evidence where there is one.
    is_one_process = first.pid is not None and first.pid == second.pid
    return is_one_process or are_close(first.occurred_at, second.occurred_at)


def _may_be_one_death(output: Crash, report: Crash) -> bool:
    if (output.pid and report.pid) or differ(output, report, ("kind", "platform")):
        return False
    if output.signal:  # Its handler goes on to abort.
        return report.signal in (None, "SIGABRT", output.signal)
    return _may_have_led_to(output, report)


def _was_survived(output: Crash, report: Crash) -> bool:
    """A program may catch a panic, and die of something else later."""
    if output.format != "rust":
        return False
    panicked_at, died_at = output.occurred_at, report.occurred_at
    is_earlier = panicked_at and died_at and not are_close_in_some_zone(panicked_at, died_at)
    return bool(is_earlier) or not _may_have_led_to(output, report)


def _may_have_led_to(output: Crash, report: Crash) -> bool:
    return not report.is_memory_fault or "stack overflow" in (output.message or "")


def _take_from(output: Crash, report: Crash) -> None:
    if output.format == "rust" and report.frames and not report.exception_frames:
        # By the time of the abort, the panic may have unwound the frames that caused it.
        names = [frame.function for frame in output.frames if frame.function]
        if not all(name.startswith(RUST_RUNTIME) for name in names):
            report.exception_frames = output.frames
    if not (report.frames or report.exception_frames) and output.frames:
        report.format, report.addressing = output.format, output.addressing
        report.frames, report.starts_at_top = output.frames, output.starts_at_top
        report.partial, report.notes = output.partial, output.notes
    if output.message and "abort() called" in (report.message or ""):
        report.message = None
    fill_in(report, output)
