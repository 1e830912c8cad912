"""The issues whose stacks look like an issue's own, also those that no match may join to it."""

from collections.abc import Container, Iterable

from ingest.grouping.matching import Likeness, Outline, compare, terms_of
from ingest.index.entries import outline_of_trace
from ingest.index.postings import load_postings
from ingest.index.search import StoredOutline, load_outlines
from ingest.models import Issue

MAX_SIMILAR = 5
MIN_SIMILARITY = 0.25
#: For an issue that is named alone, where nobody sees the score and the others.
MIN_CLOSE_SIMILARITY = 0.5


def is_similar(likeness: Likeness) -> bool:
    return likeness.score >= MIN_SIMILARITY or likeness.is_worth_suggesting


def similar_issues(issue: Issue) -> list[tuple[Issue, float]]:
    """Return other issues with their scores, best first."""
    if not issue.trace_id:
        return []
    outline = outline_of_trace(issue.project, issue.trace_id)
    own = set(issue.signatures.values_list("pk", flat=True))
    scores: dict[int, float] = {}
    for stored in _candidates(issue.project_id, outline, without=own):
        likeness = compare(outline, stored.outline)
        if is_similar(likeness):
            scores[stored.issue_id] = max(likeness.score, scores.get(stored.issue_id, 0))
    return _best_first(scores)[:MAX_SIMILAR]


def closest_issue(project_id: int, outline: Outline) -> Issue | None:
    """Return the best issue that is much like an outline, or crashed in the same function.

    A sanitizer's run of a test shares little more than that function with the bug's field crashes.
    """
    scores: dict[int, float] = {}
    for stored in _candidates(project_id, outline):
        score = compare(outline, stored.outline).score
        is_same_site = outline.site_name and outline.site_name == stored.outline.site_name
        if is_same_site or score >= MIN_CLOSE_SIMILARITY:
            scores[stored.issue_id] = max(score, scores.get(stored.issue_id, 0))
    return next((issue for issue, _ in _best_first(scores)), None)


def _candidates(
    project_id: int, outline: Outline, without: Container[int] = ()
) -> Iterable[StoredOutline]:
    """`without` holds signatures' ids."""
    terms = terms_of(outline)
    return load_outlines(load_postings(project_id, terms).best(terms, without=without)).values()


def _best_first(scores: dict[int, float]) -> list[tuple[Issue, float]]:
    issues = Issue.objects.live().select_related("project").filter(pk__in=scores)
    best = sorted(issues, key=lambda other: (-scores[other.pk], other.pk))
    return [(other, scores[other.pk]) for other in best]
