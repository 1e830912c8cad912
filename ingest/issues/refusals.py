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
    return set(_other_sides(Match.objects.refused(), survivor_id).values())


class KeptApart:
    """Within one step of regrouping, keeps a shared key from remaking a match that was refused.

    Issues that were only merged and unmerged by hand are joined by a shared key like any others.
    """

    def __init__(self, project: Project) -> None:
        self._refused = project.matches.refused().exclude(basis="")
        self._has_any = self._refused.exists()
        #: An issue's id -> those of all that this step is putting with it, each with its members.
        self._together: dict[int, set[int]] = {}
        #: The id of a signature that this step created -> that of the issue that moves into it.
        self._founders: dict[int, int] = {}

    def note_new(self, home: Issue, signature: Signature) -> None:
        if self._has_any:
            self._founders[signature.pk] = _moving_with(home)

    def admits(self, home: Issue, signature: Signature) -> bool:
        """Tell whether traces of `home` may move into a signature, and if so assume they do."""
        if not self._has_any:
            return True
        other_id = self._founders.get(signature.pk, signature.issue_id)
        own_id = other_id if home.survivor().pk == other_id else _moving_with(home)
        ours = self._together.get(own_id, {own_id})
        theirs = self._together.get(other_id, {other_id})
        for pk in ours:
            sides = _other_sides(self._refused, pk)
            if {*sides, *sides.values()} & (theirs - ours):
                return False
        self._together |= dict.fromkeys(ours | theirs, ours | theirs)
        return True


def _moving_with(home: Issue) -> int:
    """An issue that only a shared key holds leaves its family behind when its key changes."""
    is_alone = Issue.objects.filter(pk=home.pk, is_joined=True, merged=None).exists()
    return home.pk if is_alone else home.survivor().pk


def _other_sides(refused: MatchQuerySet, issue_id: int) -> dict[int, int]:
    """Map the issues that this one or its members are kept apart from to their survivors."""
    family = Issue(pk=issue_id).family()
    pairs = refused.involving(family).values_list("issue", "other")
    return survivor_ids({pk for pair in pairs for pk in pair} - set(family))
