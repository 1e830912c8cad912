"""Queries about joins and suggestions that pages and the API share."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q

from ingest.models import Crash, Issue, Match, Project, Signature, Trace
from ingest.models.matches import MatchQuerySet

GONE = "One of the two issues has since been merged, regrouped or deleted. Nothing changed."


def joins_of(survivor: Issue) -> MatchQuerySet:
    """Return the matches that put other signatures into this issue, oldest first.

    One whose stacks have all been split off leaves nothing to undo, and is left out meanwhile.
    """
    has_stacks = (
        Exists(Signature.objects.filter(home=OuterRef("issue")))
        | Exists(Trace.objects.filter(home=OuterRef("issue")))
        | Exists(Issue.objects.filter(merged_into=OuterRef("issue")))
    )
    return Match.objects.joined().filter(has_stacks, issue__in=survivor.family()).order_by("pk")


def suggestions_for(survivor: Issue) -> MatchQuerySet:
    """Return the suggestions that have this issue on either side, best first."""
    return Match.objects.suggested().involving([survivor.pk]).order_by("-score", "pk")


def suggestions_in(project: Project) -> MatchQuerySet:
    """Return what waits for a person's answer, best first."""
    return _visible(Match.objects.suggested().filter(project=project)).order_by("-score", "pk")


def best_suggestions(issues: Collection[Issue]) -> dict[int, Match]:
    """Map the id of each issue that is probably an earlier one to its best suggestion."""
    return _best_by_issue(Match.objects.suggested().filter(issue__in=issues))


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
    best = _best_by_issue(Match.objects.filter(joins | suggestions))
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


def _best_by_issue(matches: MatchQuerySet) -> dict[int, Match]:
    best: dict[int, Match] = {}
    for match in with_issues(matches).order_by("-score", "pk"):
        best.setdefault(match.issue_id, match)
    return best


def _visible(matches: MatchQuerySet) -> MatchQuerySet:
    """Leave out those of an issue that is being deleted."""
    return matches.filter(issue__is_deleted=False, other__is_deleted=False)
