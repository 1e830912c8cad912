"""Queries about issues that pages and the API share."""

from collections.abc import Collection

from django.db.models import Q

from ingest import grouping
from ingest.models import Issue, IssueFacet

#: A similar issue is sought among this many that share one of the stack's top terms.
SIMILAR_CANDIDATES = 500
SEARCHED_TERMS = 12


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
    shares_a_term = Q()
    for term in terms[:SEARCHED_TERMS]:
        shares_a_term |= Q(trace__terms__contains=term)
    candidates = (
        others.filter(shares_a_term).order_by("-last_seen").values_list("pk", "trace__terms")
    )
    scores = {}
    for pk, their_terms in candidates[:SIMILAR_CANDIDATES]:
        score = grouping.similarity(terms, their_terms.splitlines())
        if score >= grouping.MIN_SIMILARITY:
            scores[pk] = score
    best = sorted(scores, key=lambda pk: -scores[pk])[:limit]
    issues = Issue.objects.select_related("project").in_bulk(best)
    return [(issues[pk], scores[pk]) for pk in best if pk in issues]
