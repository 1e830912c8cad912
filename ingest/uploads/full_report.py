"""Reading a stored crash's registers, log and other threads from its upload."""

from collections.abc import Callable
from dataclasses import replace

from ingest import formats, grouping
from ingest.compression import UnreadableError
from ingest.crash import Crash as ParsedCrash
from ingest.crash import LogLine
from ingest.facts import dated
from ingest.models import Crash, Upload
from ingest.resolution import resolve
from ingest.uploads.all_threads import resolve_all_threads
from ingest.uploads.limits import configured_report_limits
from ingest.uploads.read import identity_of
from symbols.base.errors import OutageError
from symbols.builds.catalog import StoredCatalog

#: A caller that needs several of the parts below passes `cache(read_again)`, to parse only once.
ReadAgain = Callable[[Crash], ParsedCrash | None]


def read_again(crash: Crash) -> ParsedCrash | None:
    """Return the crash as its upload reads, unresolved, or None if the upload is not kept."""
    if not crash.upload:
        return None
    found = formats.read(crash.upload.data, configured_report_limits()).crashes
    if crash.position >= len(found):
        return None
    # A newer reader may find other crashes in the upload, and so put another one in this place.
    if len(found) > 1 and not _is_same(crash, found[crash.position]):
        return None
    return found[crash.position]


def full_report(crash: Crash, read: ReadAgain = read_again) -> ParsedCrash | None:
    """Read the crash again with its registers and all threads resolved, if its upload is kept."""
    report = read(crash)
    if not report:
        return None
    resolved = resolve_all_threads(report, StoredCatalog(), crash.trace.chosen)
    return dated(crash.facts.applied_to(resolved), crash.occurred_at)


def with_heap_stacks(
    crash: Crash, max_upload_bytes: int | None = None, read: ReadAgain = read_again
) -> ParsedCrash:
    """Return its report with the stacks that allocated or freed its memory, if they are kept."""
    if not (crash.has_heap_stacks and crash.upload_id):
        return crash.report
    uploads = Upload.objects.filter(pk=crash.upload_id)
    if max_upload_bytes and uploads.filter(size__gt=max_upload_bytes).exists():
        return crash.report
    try:
        found = read(crash)
    except UnreadableError as error:
        return with_note(crash.report, f"The allocation stacks are left out. {error}")
    if not found:
        return crash.report
    try:
        resolved = resolve(
            replace(found, threads=[]), StoredCatalog(), chosen=crash.trace.chosen, all_threads=True
        )
    except OutageError:
        resolved = found  # The report's own names and addresses are better than no page.
    return replace(crash.report, heap_stacks=resolved.heap_stacks)


def with_note(report: ParsedCrash, note: str) -> ParsedCrash:
    return replace(report, notes=[*report.notes, note])


def read_log(crash: Crash, read: ReadAgain = read_again) -> list[LogLine]:
    """Read the log alone, which needs no builds. It is empty once the upload is pruned."""
    report = read(crash)
    return dated(report, crash.occurred_at).log if report else []


def _is_same(crash: Crash, report: ParsedCrash) -> bool:
    if crash.identity:
        return crash.identity == identity_of(report)
    return crash.trace.digest in (grouping.hash_trace(report), grouping.old_trace_hash(report))
