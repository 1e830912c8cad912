"""The issues whose stacks look like an issue's own, also those that no match may join to it."""

from ingest.grouping.matching import Likeness, compare, terms_of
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
    terms = terms_of(outline)
    own = set(issue.signatures.values_list("pk", flat=True))
    signature_ids = load_postings(issue.project_id, terms).best(terms, without=own)

    scores: dict[int, float] = {}
    for stored in load_outlines(signature_ids).values():
        likeness = compare(outline, stored.outline)
        if is_similar(likeness):
            scores[stored.issue_id] = max(likeness.score, scores.get(stored.issue_id, 0))
    issues = Issue.objects.live().select_related("project").filter(pk__in=scores)
    best = sorted(issues, key=lambda other: (-scores[other.pk], other.pk))[:limit]
    return [(other, scores[other.pk]) for other in best]
