"""From an upload's bytes to its crashes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice

from ingest.crash import Crash
from ingest.formats import not_a_crash
from ingest.formats.archives import Unpacker
from ingest.formats.copies import Folds, fold_console_output, merge_copies
from ingest.formats.limits import LimitError, ReportLimits
from ingest.formats.misreads import without_misreads
from ingest.formats.normalise import normalise
from ingest.formats.registry import (
    ABRIDGERS,
    BINARY_READERS,
    JSON_KEYS,
    LIMITED_READERS,
    MARKERS,
    TEXT_READERS,
)
from ingest.formats.suggested_os import suggest_os
from ingest.formats.text_hash import hash_bytes, hash_text
from ingest.formats.text_reader import run_readers
from ingest.formats.unwrap import decode, is_long, unwrap
from symbols.base.text import printable
from symbols.binaries.demangle.names import TimeBudgetError, time_budget

#: A bugreport holds one crash as a notice, a log, a file and a protobuf, and some of them twice.
MAX_COPIES = 8
#: Of CPU time for one file. A real name takes microseconds, and a runaway one a quarter second.
DEMANGLING_SECONDS = 3
DEFAULT_LIMITS = ReportLimits()
MAX_NAME = 255


@dataclass(slots=True)
class FileReading:
    """What one plain file held."""

    #: Its path within an archive, unlike that of any other file there. Otherwise empty.
    name: str
    #: Why it has no crash.
    detail: str | None = None
    #: Only if it has a report with no identity.
    text_hash: bytes | None = None
    #: Where in `Reading.crashes` its crashes are. Several files may hold copies of one.
    positions: list[int] = field(default_factory=list)


@dataclass(slots=True)
class Reading:
    crashes: list[Crash] = field(default_factory=list)
    #: Why there is no crash, naming what the file is.
    detail: str | None = None
    #: For each crash, the file that its stack was read from.
    sources: list[FileReading] = field(default_factory=list)
    #: The files of a zip or tar file, also those that were not read.
    archive_files: list[FileReading] = field(default_factory=list)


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
            reading = _read_files(data, limits)
            if limits.is_brief and any(map(_needs_other_threads, reading.crashes)):
                reading = _read_files(data, replace(limits, is_brief=False))
            return reading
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
                found += _read_file(FileReading(name), content, limits)
    except (LimitError, TimeBudgetError):
        return 0
    return len(merge_copies(found, Folds()))


def _read_files(data: bytes, limits: ReportLimits) -> Reading:
    unpacker = Unpacker(limits)
    files = []
    found: list[tuple[Crash, FileReading]] = []
    for name, content in unpacker.files(data):
        file = FileReading(name)
        files.append(file)
        found += [(crash, file) for crash in _read_file(file, content, limits)]
        if len(found) > limits.max_crashes * MAX_COPIES:
            raise limits.too_many_crashes()
    reading = _merged(found)
    if len(reading.crashes) > limits.max_crashes:
        raise limits.too_many_crashes()
    problems = list(dict.fromkeys(unpacker.problems))
    if not reading.crashes:
        details = [file.detail for file in files]
        reading.detail = " ".join(problems) or not_a_crash.best_explanation(details)
    for crash in reading.crashes:
        normalise(crash, limits)
        crash.notes += problems
    files += [FileReading(name, reason) for name, reason in unpacker.skipped]
    reading.archive_files = _archive_files(files)
    return reading


def _needs_other_threads(crash: Crash) -> bool:
    """A sanitizer's stack takes names and build ids from every thread of the report beside it."""
    return bool(crash.sanitizer_error) and not all(thread.frames for thread in crash.threads)


def _merged(found: list[tuple[Crash, FileReading]]) -> Reading:
    """Merge the copies of each crash, and note in every file where its crashes went."""
    folds = Folds()
    crashes = merge_copies([crash for crash, _ in found], folds)
    positions = {id(crash): position for position, crash in enumerate(crashes)}
    sources = {id(crash): file for crash, file in found}
    noted = set()
    for crash, file in found:
        position = positions[id(folds.survivor(crash))]
        if (id(file), position) not in noted:
            noted.add((id(file), position))
            file.positions.append(position)
    return Reading(crashes, sources=[sources[id(crash)] for crash in crashes])


def _archive_files(files: list[FileReading]) -> list[FileReading]:
    """Return those that are in an archive, with names that are fit to show and all differ."""
    members = [file for file in files if file.name]
    seen = Counter[str]()
    for file in members:
        name = printable(file.name, "?")[-MAX_NAME:]
        while seen[name]:
            seen[name] += 1
            name = f"{name} ({seen[name]})"
        seen[name] += 1
        file.name = name
        if not file.positions:
            file.detail = file.detail or not_a_crash.NOTHING
    return members


def _read_file(file: FileReading, data: bytes, limits: ReportLimits) -> list[Crash]:
    """Return the crashes in a plain file, and fill in its `detail` and `text_hash`."""
    file.detail = not_a_crash.explain_binary(data, file.name)
    if file.detail:
        return []
    try:
        crash = _read_binary(data, limits)
    except not_a_crash.NoCrashError as error:
        file.detail = str(error)
        return []
    if crash:
        file.text_hash = None if crash.identity else hash_bytes(data)
        return [crash]

    text = decode(data)
    crashes, file.detail = _read_text(text, limits)
    if not all(crash.identity for crash in crashes):
        file.text_hash = hash_text(text)
    return crashes


def _read_binary(data: bytes, limits: ReportLimits) -> Crash | None:
    for read_binary in BINARY_READERS:
        if crash := read_binary(data):
            return crash
    for read_limited in LIMITED_READERS:
        if crash := read_limited(data, limits):
            return crash
    return None


def _read_text(text: str, limits: ReportLimits) -> tuple[list[Crash], str | None]:
    if not_a_crash.is_garbled(text):
        return [], not_a_crash.UNKNOWN_BINARY
    if not_a_crash.lost_its_line_ends(text):
        return [], not_a_crash.NO_LINE_ENDS
    document = unwrap(_abridged(text, limits), limits, markers=MARKERS, keys=JSON_KEYS)
    found = run_readers(TEXT_READERS, document)
    crashes = list(islice(found, limits.max_crashes * MAX_COPIES + 1))
    if len(crashes) <= limits.max_crashes * MAX_COPIES:  # More are refused, and must be seen to.
        crashes = fold_console_output(without_misreads(crashes, document))
    if not crashes:
        return [], not_a_crash.explain_text(document, text)
    suggest_os(crashes, document)
    return crashes, None


def _abridged(text: str, limits: ReportLimits) -> str:
    # Of a long log only parts are read, and they must be the same in a brief reading.
    if limits.is_brief and not is_long(text):
        for abridge in ABRIDGERS:
            text = abridge(text)
    return text
