"""What people do with a match: accept it, dismiss it, or undo it. Pages and the API share these."""

from ingest.issues import merging, stored_matches
from ingest.issues.matches.queries import what_became_of
from ingest.issues.refusals import refuse
from ingest.issues.triage import Actor, TriageError
from ingest.models import Issue, Match, Project


def accept(suggestion: Match, actor: Actor) -> Issue:
    """Join the later issue of a suggestion to the earlier, and return that one."""
    with Project.locked(suggestion.project_id) as project:
        match = _still_suggested(suggestion)
        match.state, match.is_accepted = Match.State.JOINED, True
        match.actor_id = actor.pk if actor else None
        match.save()
        stored_matches.join(project, match, match.other)
    return merging.move_crashes_into(match.other)


def dismiss(suggestion: Match, actor: Actor) -> None:
    """Say that the two issues are not one bug. They are never matched again."""
    with Project.locked(suggestion.project_id):
        refuse(_still_suggested(suggestion), actor)


def undo(join: Match, actor: Actor) -> Issue:
    """Take a joined issue out again for good, and return it."""
    with Project.locked(join.project_id):
        if not Match.objects.joined().filter(pk=join.pk, issue__is_deleted=False).exists():
            raise TriageError(what_became_of(join))
        issue = merging.take_out(join.issue, actor)
    return merging.move_crashes_into(issue)


def _still_suggested(suggestion: Match) -> Match:
    if match := Match.objects.suggested().filter(pk=suggestion.pk).first():
        return match
    raise TriageError(what_became_of(suggestion))
