"""Questions that pages and the API both ask."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from django.db.models import Count, Q, Sum

from ingest import crash as reports
from ingest import formats, grouping
from ingest.facts import Metadata, establish
from ingest.models import Crash, Issue, IssueFacet, Project, TraceModule
from ingest.resolution import resolve
from ingest.uploads import limits
from ingest.uploads.read import identity_of
from symbols.builds.receive import StoredCatalog

SIMILAR_CANDIDATES = 500


@dataclass(frozen=True)
class MissingBuild:
    name: str
    build_id: str
    is_system: bool
    crashes: int
    issues: int


def missing_builds(project: Project) -> list[MissingBuild]:
    """List the builds that would name some frame, by crashes affected, OS libraries last."""
    rows = (
        TraceModule.objects.filter(trace__project=project, is_missing=True)
        .values("name", "build_id", "is_system")
        .annotate(
            crashes=Sum("trace__count"), issues=Count("trace__signature__issue", distinct=True)
        )
        .order_by("is_system", "-crashes", "name", "build_id")
    )
    return [MissingBuild(**row) for row in rows]


def only_on_emulators(issue_ids: Collection[int]) -> set[int]:
    """Return the issues that crash on an emulator, and on no device that is known to be real."""
    facets = IssueFacet.objects.filter(issue__in=issue_ids, key="emulator")
    seen = set(facets.values_list("issue", "value"))
    return {pk for pk, value in seen if value == "yes" and (pk, "no") not in seen}


def similar_issues(issue: Issue, limit: int = 5) -> list[tuple[Issue, float]]:
    """Rank other issues by how alike their stacks are. These are suggestions only."""
    terms = issue.trace.terms.splitlines() if issue.trace else []
    if not terms:
        return []
    others = Issue.objects.live().filter(project=issue.project_id).exclude(pk=issue.pk)
    sharing = others.filter(reduce(or_, (Q(trace__terms__contains=term) for term in terms[:12])))
    candidates = sharing.order_by("-last_seen").values_list("pk", "trace__terms")
    scores = {
        pk: score
        for pk, theirs in candidates[:SIMILAR_CANDIDATES]
        if (score := grouping.similarity(terms, theirs.splitlines())) >= grouping.MIN_SIMILARITY
    }
    best = sorted(scores, key=lambda pk: -scores[pk])[:limit]
    issues = Issue.objects.select_related("project").in_bulk(best)
    return [(issues[pk], scores[pk]) for pk in best if pk in issues]


def full_report(crash: Crash) -> reports.Crash | None:
    """Read the crash again with its registers and all threads resolved, if its upload is kept."""
    found = formats.read(crash.upload.data, limits.configured()).crashes if crash.upload else []
    if crash.position >= len(found):
        return None
    # A newer reader may find other crashes in the upload, and so put another one in this place.
    if len(found) > 1 and not _is_same(crash, found[crash.position]):
        return None
    resolved = resolve(
        found[crash.position], StoredCatalog(), chosen=crash.trace.chosen, all_threads=True
    )
    return replace(crash.environment.facts.applied_to(resolved), occurred_at=crash.occurred_at)


def _is_same(crash: Crash, report: reports.Crash) -> bool:
    if crash.identity:
        return crash.identity == identity_of(report)
    return crash.trace.digest == grouping.hash_trace(report)


@dataclass(frozen=True)
class Preview:
    crash: reports.Crash
    signature: grouping.Signature
    #: The issue that it would join.
    issue: Issue | None


def preview(
    project: Project, data: bytes, metadata: Metadata, limit: int
) -> tuple[list[Preview], int, str | None]:
    """Return the first crashes as they would be stored, how many there are, and why if none."""
    reading = formats.read(data, limits.configured())
    catalog = StoredCatalog()
    previews = []
    for crash in reading.crashes[:limit]:
        resolved = resolve(crash, catalog)
        signature = grouping.sign(resolved, project.rules)
        issue = project.issues.filter(signatures__key=signature.key).first()
        facts = establish(crash, metadata, project.apple_platform)
        previews.append(Preview(facts.applied_to(resolved), signature, issue))
    return previews, len(reading.crashes), reading.detail
