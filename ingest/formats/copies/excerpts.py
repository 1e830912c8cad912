"""Merging an excerpt, such as a quoted top of the stack, into the report beside it."""

from ingest.crash import Crash
from ingest.formats.copies.compare import differ
from ingest.formats.copies.console_output import CONSOLE_FORMATS
from ingest.formats.copies.fill_in import Folds
from ingest.formats.fields.times import are_close

#: An excerpt that differs from a report in one of these belongs to another crash.
DECISIVE_FIELDS = (
    "kind",
    "platform",
    "signal",
    "exception",
    "fault_address",
    "pid",
    "tid",
    "identity",
)


def merge_excerpts(crashes: list[Crash], folds: Folds) -> list[Crash]:
    kept: list[Crash] = []
    for crash in crashes:
        while kept and _is_excerpt(kept[-1], of=crash):
            folds.fold(kept.pop(), into=crash)
        if kept and _is_excerpt(crash, of=kept[-1]):
            folds.fold(crash, into=kept[-1])
        else:
            kept.append(crash)
    return kept


def _is_excerpt(crash: Crash, of: Crash) -> bool:
    # Console output has had its chance, in its own file.
    if crash.format in CONSOLE_FORMATS or differ(crash, of, DECISIVE_FIELDS):
        return False
    if crash.occurred_at and of.occurred_at and not are_close(crash.occurred_at, of.occurred_at):
        return False
    if crash.frames:
        return _is_quoted(crash, of)
    if crash.exception_frames:
        return bool(of.frames) and not of.exception_frames and _may_follow_throw(of)
    return bool(of.frames or of.exception_frames) or not differ(crash, of, ["message"])


def _is_quoted(crash: Crash, of: Crash) -> bool:
    """Tell whether a stack that names no process repeats the top of one that does."""
    if crash.pid is not None or crash.occurred_at or not of.pid:
        return False
    addresses = [frame.address for frame in crash.frames]
    return all(addresses) and addresses == [frame.address for frame in of.frames[: len(addresses)]]


def _may_follow_throw(crash: Crash) -> bool:
    return not crash.is_memory_fault
