"""From an upload's bytes to its crashes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, islice

from ingest.crash import Crash
from ingest.formats import not_a_crash
from ingest.formats.archives import Unpacker
from ingest.formats.copies import merge_copies
from ingest.formats.limits import LimitError, ReportLimits
from ingest.formats.normalise import normalise
from ingest.formats.registry import BINARY_READERS, JSON_KEYS, MARKERS, TEXT_READERS
from ingest.formats.suggested_os import suggest_os
from ingest.formats.unwrap import decode, unwrap
from symbols.binaries.demangle.names import TimeBudgetError, time_budget

#: A bugreport holds one crash as a notice, a log, a file and a protobuf, and some of them twice.
MAX_COPIES = 8
#: Of CPU time for one file. A real name takes microseconds, and a runaway one a quarter second.
DEMANGLING_SECONDS = 3
DEFAULT_LIMITS = ReportLimits()


@dataclass(slots=True)
class Reading:
    crashes: list[Crash] = field(default_factory=list)
    #: Why there is no crash, naming what the file is.
    detail: str | None = None


def read(data: bytes, limits: ReportLimits = DEFAULT_LIMITS) -> Reading:
    """Return the crashes in a file of any kind, or the reason why it has none."""
    try:
        return read_within_limits(data, limits)
    except LimitError as error:
        return Reading(detail=str(error))


def read_within_limits(data: bytes, limits: ReportLimits) -> Reading:
    """Like `read`, but raise LimitError."""
    try:
        with time_budget(DEMANGLING_SECONDS):
            return _read_files(data, limits)
    except TimeBudgetError:
        raise LimitError(
            f"The file's mangled names take more than {DEMANGLING_SECONDS} seconds to demangle. "
            "Upload the part that holds the crash."
        ) from None


def count_crashes(files: Iterable[tuple[str, bytes]], limits: ReportLimits) -> int:
    """Count the distinct crashes in plain files, or give 0 if some limit stops the reading."""
    found: list[Crash] = []
    try:
        with time_budget(DEMANGLING_SECONDS):
            for name, content in files:
                found += _read_file(name, content, limits).crashes
    except (LimitError, TimeBudgetError):
        return 0
    return len(merge_copies(found))


def _read_files(data: bytes, limits: ReportLimits) -> Reading:
    unpacker = Unpacker(limits)
    found: list[Crash] = []
    details = []
    for name, content in unpacker.files(data):
        reading = _read_file(name, content, limits)
        found += reading.crashes
        details.append(reading.detail)
        if len(found) > limits.max_crashes * MAX_COPIES:
            raise limits.too_many_crashes()
    crashes = merge_copies(found)
    if len(crashes) > limits.max_crashes:
        raise limits.too_many_crashes()
    problems = list(dict.fromkeys(unpacker.problems))
    if not crashes:
        return Reading(detail=" ".join(problems) or not_a_crash.best_explanation(details))
    for crash in crashes:
        normalise(crash, limits)
        crash.notes += problems
    return Reading(crashes)


def _read_file(name: str, data: bytes, limits: ReportLimits) -> Reading:
    if detail := not_a_crash.explain_binary(data, name):
        return Reading(detail=detail)
    for read_binary in BINARY_READERS:
        if crash := read_binary(data):
            return Reading([crash])

    text = decode(data)
    if not_a_crash.is_garbled(text):
        return Reading(detail=not_a_crash.UNKNOWN_BINARY)
    if not_a_crash.lost_its_line_ends(text):
        return Reading(detail=not_a_crash.NO_LINE_ENDS)
    document = unwrap(text, limits, markers=MARKERS, keys=JSON_KEYS)
    found = chain.from_iterable(reader.read(document) for reader in TEXT_READERS)
    crashes = list(islice(found, limits.max_crashes * MAX_COPIES + 1))
    if not crashes:
        return Reading(detail=not_a_crash.explain_text(document))
    suggest_os(crashes, document)
    return Reading(crashes)
