"""Queries about joins and suggestions that pages and the API share."""

from collections.abc import Collection

from django.db.models import Q

from ingest.models import Crash, Issue, Match, Project
from ingest.models.matches import MatchQuerySet

GONE = "One of the two issues has since been merged, regrouped or deleted. Nothing changed."


def joins_of(survivor: Issue) -> MatchQuerySet:
    """Return the matches that put other signatures into this issue, oldest first."""
    return Match.objects.joined().filter(issue__in=survivor.family()).order_by("pk")


def suggestions_for(survivor: Issue) -> MatchQuerySet:
    """Return the suggestions that have this issue on either side, best first."""
    return Match.objects.suggested().involving([survivor.pk]).order_by("-score", "pk")


def suggestions_in(project: Project) -> MatchQuerySet:
    """Return what waits for a person's answer, best first."""
    return _visible(Match.objects.suggested().filter(project=project)).order_by("-score", "pk")


def with_issues(matches: MatchQuerySet) -> MatchQuerySet:
    """Load what it takes to show each match."""
    return _visible(matches).select_related("issue__project", "other__project", "actor")


def matches_of(crashes: Collection[Crash]) -> dict[Crash, Match]:
    """Return the join that put each crash into its issue, or else that issue's best suggestion.

    The crashes need their traces and signatures loaded.
    """
    home_ids = {crash.trace.effective_home_id for crash in crashes}
    joins = Q(state=Match.State.JOINED, issue__in=home_ids)
    issue_ids = {crash.signature.issue_id for crash in crashes}
    suggestions = Q(state=Match.State.SUGGESTED, issue__in=issue_ids)
    best: dict[int, Match] = {}
    for match in with_issues(Match.objects.filter(joins | suggestions)).order_by("-score", "pk"):
        best.setdefault(match.issue_id, match)
    found = {}
    for crash in crashes:
        of_crash = best.get(crash.trace.effective_home_id) or best.get(crash.signature.issue_id)
        if of_crash:
            found[crash] = of_crash
    return found


def what_became_of(match: Match) -> str:
    """Say how a match stands now, to somebody whose action on it no longer applies."""
    current = with_issues(Match.objects.filter(pk=match.pk)).first()
    if not current:
        return GONE
    later, earlier = current.issue.short_id, current.other.survivor().short_id
    if current.state == Match.State.JOINED:
        return f"{later} has already joined {earlier}. Nothing changed."
    if current.state == Match.State.SUGGESTED:
        return f"{later} has not joined {earlier}: that is only suggested. Nothing changed."
    who = current.actor or "Somebody"
    return f"{who} has already said that {later} is another bug. Nothing changed."


def _visible(matches: MatchQuerySet) -> MatchQuerySet:
    """Leave out those of an issue that is being deleted."""
    return matches.filter(issue__is_deleted=False, other__is_deleted=False)
