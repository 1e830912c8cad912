"""Questions that pages and the API both ask."""

from collections.abc import Collection
from functools import reduce
from operator import or_

from django.db.models import Q

from ingest import grouping
from ingest.models import Issue, IssueFacet

SIMILAR_CANDIDATES = 500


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
