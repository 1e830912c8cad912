"""What the second stage of grouping would make of the new signatures in a preview."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ingest.grouping.matching import Outline
from ingest.issues.matches import second_stage
from ingest.models import Issue, Project
from ingest.releases.first_seen import FirstRelease, first_release
from ingest.releases.order import releases_of
from ingest.uploads.read import UploadedCrash
from symbols.lookup.match import Catalog


class NewSignature(NamedTuple):
    first_crash: UploadedCrash
    outline: Outline


@dataclass
class MatchPreview:
    #: If not, it is only suggested.
    joins: bool
    reason: str
    #: The stored issue, or else the earlier crash of the preview that starts the issue.
    issue: Issue | None = None
    earlier: UploadedCrash | None = None
    #: The first release of a suggested issue.
    release: FirstRelease | None = None


def preview_matches(
    project: Project, signatures: Mapping[str, NewSignature], catalog: Catalog
) -> dict[str, MatchPreview]:
    """Take the signatures by key, in the order of their arrival. Return those that match."""
    new = list(signatures.values())
    verdicts = second_stage.decide(project, [each.outline for each in new], catalog) if new else []
    issues = project.issues.in_bulk([each.known.issue_id for each in verdicts if each])
    found = {}
    for key, verdict in zip(signatures, verdicts, strict=True):
        if not verdict:
            continue
        match = MatchPreview(verdict.joins, verdict.likeness.reason)
        if verdict.earlier is None:
            match.issue = issues.get(verdict.known.issue_id)
        else:
            match.earlier = new[verdict.earlier].first_crash
        if match.issue or match.earlier:  # The issue may have been deleted a moment ago.
            found[key] = match
    _add_releases(project, [match for match in found.values() if not match.joins])
    return found


def _add_releases(project: Project, suggested: list[MatchPreview]) -> None:
    issues = {match.issue for match in suggested if match.issue}
    releases = releases_of(project) if issues else []
    firsts = {issue: first_release(issue, releases) for issue in issues}
    for match in suggested:
        match.release = firsts[match.issue] if match.issue else None
