"""Which release an issue was first seen in: the oldest that has, or may have, a crash of it.

A crash that may belong to several releases counts for the oldest of them. Its code shipped there
already, so the issue is new in none of the later ones. Crashes of no known release do not count.
"""

from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import Case, Min, QuerySet, When

from ingest.models import Issue, IssueRelease, Project
from ingest.releases.order import Release, releases_of


class FirstRelease(NamedTuple):
    version: str
    #: If not, all of its crashes in this release may as well belong to a later one.
    is_certain: bool


def first_release(issue: Issue, releases: Sequence[Release]) -> FirstRelease | None:
    """`releases` are those of its project, oldest first."""
    rows = set(issue.releases.values_list("release", "is_certain"))
    versions = {version for version, _ in rows}
    for release in releases:
        if release.version in versions:
            return FirstRelease(release.version, (release.version, True) in rows)
    return None


def first_seen_in(
    project: Project, versions: Collection[str], releases: Sequence[Release] | None = None
) -> QuerySet[IssueRelease, Any]:
    """Return the ids of the issues whose `first_release` is one of these, for `pk__in`.

    A caller who has `releases_of(project)` at hand may pass it.
    """
    wanted = set(versions)
    in_order = [each.version for each in releases or releases_of(project)]
    # Neighbours that are all wanted, or all not, share a rank. That keeps the query short.
    ranks, wanted_ranks = [], []
    for rank, (is_wanted, neighbours) in enumerate(groupby(in_order, wanted.__contains__)):
        ranks.append(When(release__in=list(neighbours), then=rank))
        if is_wanted:
            wanted_ranks.append(rank)

    crashing = IssueRelease.objects.filter(project=project, release__in=wanted).values("issue")
    if not wanted_ranks:
        return crashing.none().values_list("issue", flat=True)
    issues = IssueRelease.objects.filter(issue__in=crashing).values("issue")
    first_there = issues.annotate(first=Min(Case(*ranks))).filter(first__in=wanted_ranks)
    return first_there.values_list("issue", flat=True)
