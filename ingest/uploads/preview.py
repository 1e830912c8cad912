"""What an upload would become, without storing it."""

from dataclasses import dataclass
from typing import NamedTuple

from ingest import formats, grouping
from ingest.crash import Crash as ParsedCrash
from ingest.facts import Metadata, facts_of
from ingest.models import Issue, Project
from ingest.resolution import resolve
from ingest.uploads.limits import configured_report_limits
from symbols.builds.catalog import StoredCatalog


@dataclass(frozen=True)
class Preview:
    crash: ParsedCrash
    signature: grouping.ComputedSignature
    #: The issue that it would join.
    issue: Issue | None


class UploadPreview(NamedTuple):
    first_crashes: list[Preview]
    crash_count: int
    #: Why there is no crash.
    detail: str | None


def preview_upload(project: Project, data: bytes, metadata: Metadata, limit: int) -> UploadPreview:
    """Read an upload, and show its first `limit` crashes as they would be stored."""
    reading = formats.read(data, configured_report_limits())
    catalog = StoredCatalog()
    previews = []
    for crash in reading.crashes[:limit]:
        resolved = resolve(crash, catalog)
        signature = grouping.sign(resolved, project.rules)
        issue = project.issues.filter(signatures__key=signature.key).first()
        facts = facts_of(crash, metadata, project.apple_platform)
        previews.append(Preview(facts.applied_to(resolved), signature, issue))
    return UploadPreview(previews, len(reading.crashes), reading.detail)
