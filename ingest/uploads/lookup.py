"""Have we seen this? A file's crashes, each with the issue that it is like. Nothing is stored."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from ingest import facts, formats, grouping
from ingest.crash import Crash as ParsedCrash
from ingest.grouping.matching import Outline, outline_of
from ingest.index.similar import closest_issue
from ingest.models import Issue, Project
from ingest.uploads.all_threads import resolve_all_threads
from ingest.uploads.limits import configured_report_limits
from ingest.uploads.preview import CrashPreview, preview_uploads
from ingest.uploads.read import uploaded_crashes
from ingest.uploads.receive import new_upload
from symbols.builds.catalog import StoredCatalog

#: This runs in the web process, so it starts on no further crash once it has this many,
MAX_CRASHES = 100
#: or this many frames in all their threads.
MAX_FRAMES = 20_000


class Relation(StrEnum):
    #: The issue has its signature.
    SAME = "same"
    #: Its signature is new, and would be joined to the issue.
    JOINED = "joined"
    #: It would start an issue of its own, beside one that looks like it.
    SIMILAR = "similar"
    NEW = "new"


class Seen(NamedTuple):
    relation: Relation
    issue: Issue | None = None
    #: Why it would be joined, or is suggested.
    reason: str = ""
    #: The id of the stored crash that it is a copy of.
    stored_crash: int | None = None

    @property
    def belongs_to(self) -> Issue | None:
        return None if self.relation is Relation.SIMILAR else self.issue


@dataclass
class FoundCrash:
    #: With all its threads resolved.
    report: ParsedCrash
    signature: grouping.ComputedSignature
    outline: Outline
    seen: Seen


class Lookup(NamedTuple):
    crashes: list[FoundCrash]
    #: Why there is no crash, or what was left out.
    detail: str


def look_up(project: Project, data: bytes) -> Lookup:
    catalog = StoredCatalog()
    upload = new_upload(project, data, name="", metadata={}, sender="")
    reading = formats.read(data, configured_report_limits())
    readings = {upload: uploaded_crashes(upload, data, reading, project, catalog)}
    previewed = preview_uploads(project, readings, MAX_CRASHES)[upload]
    found: list[FoundCrash] = []
    frames = 0
    for preview in previewed.first_crashes:
        report = _in_full(project, preview, reading.crashes[preview.uploaded.position], catalog)
        outline = outline_of(preview.stack)
        seen = _seen(project, preview, outline)
        found.append(FoundCrash(report, preview.signature, outline, seen))
        frames += len(report.frames) + sum(len(thread.frames) for thread in report.threads)
        if frames >= MAX_FRAMES:
            break
    return Lookup(found, _detail(previewed.detail, len(found), previewed.counts.total))


def _in_full(
    project: Project, preview: CrashPreview, report: ParsedCrash, catalog: StoredCatalog
) -> ParsedCrash:
    """Add what a preview leaves out: the other threads, and the names in the heap's stacks."""
    whole = resolve_all_threads(report, catalog)
    crash = replace(preview.crash, threads=whole.threads, heap_stacks=whole.heap_stacks)
    occurred_at = facts.reported_time(report, project.zone, preview.uploaded.upload.created_at)
    return facts.dated(replace(crash, notes=whole.notes), occurred_at)


def _seen(project: Project, preview: CrashPreview, outline: Outline) -> Seen:
    match = preview.match
    if preview.issue and match:
        return Seen(Relation.JOINED, preview.issue, match.reason)
    if preview.issue:
        stored_crash = preview.stored.pk if preview.stored else None
        return Seen(Relation.SAME, preview.issue, stored_crash=stored_crash)
    if match and match.issue:
        return Seen(Relation.SIMILAR, match.issue, match.reason)
    if issue := closest_issue(project.pk, outline):
        return Seen(Relation.SIMILAR, issue)
    return Seen(Relation.NEW)


def _detail(detail: str, found: int, total: int) -> str:
    if found == total:
        return detail
    left_out = f"Only the first {found:,} of its {total:,} crashes were looked up. Split the file."
    return f"{left_out} {detail}".strip()
