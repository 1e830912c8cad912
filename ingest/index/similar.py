"""The issues whose stacks look like an issue's own, also those that no match may join to it."""

from collections.abc import Container

from ingest.grouping.matching import Likeness, Outline, compare, terms_of
from ingest.index.entries import outline_of_trace
from ingest.index.postings import load_postings
from ingest.index.search import load_outlines
from ingest.models import Issue

MIN_SIMILARITY = 0.25


def is_similar(likeness: Likeness) -> bool:
    return likeness.score >= MIN_SIMILARITY or likeness.is_worth_suggesting


def similar_issues(issue: Issue, limit: int = 5) -> list[tuple[Issue, float]]:
    """Return other issues with their scores, best first."""
    if not issue.trace_id:
        return []
    outline = outline_of_trace(issue.project, issue.trace_id)
    own = set(issue.signatures.values_list("pk", flat=True))
    return similar_to(issue.project_id, outline, limit, without=own)


def similar_to(
    project_id: int, outline: Outline, limit: int, without: Container[int] = ()
) -> list[tuple[Issue, float]]:
    """Return the issues that are like an outline, best first. `without` holds signatures' ids."""
    terms = terms_of(outline)
    signature_ids = load_postings(project_id, terms).best(terms, without=without)

    scores: dict[int, float] = {}
    for stored in load_outlines(signature_ids).values():
        likeness = compare(outline, stored.outline)
        if is_similar(likeness):
            scores[stored.issue_id] = max(likeness.score, scores.get(stored.issue_id, 0))
    issues = Issue.objects.live().select_related("project").filter(pk__in=scores)
    best = sorted(issues, key=lambda other: (-scores[other.pk], other.pk))[:limit]
    return [(other, scores[other.pk]) for other in best]
