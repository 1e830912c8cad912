"""Pairs of issues that a person said are not one bug. No match puts them together again.

A refusal holds between whole families, so a third issue cannot bridge it.
"""

from collections.abc import Collection

from ingest.issues.family import survivor_ids
from ingest.issues.triage import Actor
from ingest.models import Issue, Match


def keep_apart(issue: Issue, other: Issue, actor: Actor) -> None:
    """Call this inside `Project.locked`, when a person takes two issues apart."""
    pair = [issue.pk, other.pk]
    between = Match.objects.filter(issue__in=pair, other__in=pair)
    between.suggested().delete()
    if not between.refused().exists():
        Match.objects.create(
            project_id=issue.project_id,
            state=Match.State.REFUSED,
            issue=issue,
            other=other,
            actor_id=actor.pk if actor else None,
        )


def kept_apart_from(survivor: Issue) -> set[int]:
    """Return the ids of the issues that this one may not be matched with. None redirects."""
    refused = Match.objects.refused().filter(project=survivor.project_id)
    if not refused.exists():
        return set()
    pairs = refused.involving(survivor.family()).values_list("issue", "other")
    return _survivors_of(list(pairs)) - {survivor.pk}


def _survivors_of(pairs: Collection[tuple[int, int]]) -> set[int]:
    return set(survivor_ids({pk for pair in pairs for pk in pair}).values())
