"""Pairs of issues that a person said are not one bug. No match puts them together again.

A refusal holds between whole families, so a third issue cannot bridge it.
"""

from ingest.issues.family import survivor_ids
from ingest.issues.triage import Actor
from ingest.models import Issue, Match, Project, Signature
from ingest.models.matches import MatchQuerySet


def refuse(match: Match, actor: Actor) -> None:
    match.state, match.actor_id = Match.State.REFUSED, actor.pk if actor else None
    match.save(update_fields=["state", "actor"])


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


def kept_apart_from(survivor_id: int) -> set[int]:
    """Return the ids of the issues that this one may not be matched with. None redirects."""
    return _other_sides(Match.objects.refused(), survivor_id)


class KeptApart:
    """Within one step of regrouping, keeps a shared key from remaking a match that was refused.

    Issues that were only merged and unmerged by hand are joined by a shared key like any others.
    """

    def __init__(self, project: Project) -> None:
        self._refused = project.matches.refused().exclude(basis="")
        self._has_any = self._refused.exists()
        #: A survivor's id -> those of all the survivors that this step is putting with it.
        self._together: dict[int, set[int]] = {}

    def admits(self, home: Issue, signature: Signature) -> bool:
        """Tell whether traces of `home` may move into a signature, and if so assume they do."""
        if not self._has_any:
            return True
        own_id = home.survivor().pk
        ours = self._together.get(own_id, {own_id})
        theirs = self._together.get(signature.issue_id, {signature.issue_id})
        if any(_other_sides(self._refused, pk) & (theirs - ours) for pk in ours):
            return False
        self._together |= dict.fromkeys(ours | theirs, ours | theirs)
        return True


def _other_sides(refused: MatchQuerySet, survivor_id: int) -> set[int]:
    pairs = refused.involving(Issue(pk=survivor_id).family()).values_list("issue", "other")
    sides = {pk for pair in pairs for pk in pair}
    return set(survivor_ids(sides).values()) - {survivor_id}
