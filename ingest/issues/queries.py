"""Queries about issues that pages and the API share."""

from collections.abc import Collection

from ingest.models import IssueFacet


def only_on_emulators(issue_ids: Collection[int]) -> set[int]:
    """Return the issues that crash on an emulator, and on no device that is known to be real."""
    facets = IssueFacet.objects.filter(issue__in=issue_ids, key="emulator")
    seen = set(facets.values_list("issue", "value"))
    return {pk for pk, value in seen if value == "yes" and (pk, "no") not in seen}
