"""Suggestions and joins between any two stored crashes, however unlike their stacks."""

from ingest.issues import suggestions
from ingest.issues.matches import actions
from ingest.models import Project


def suggestion(later, earlier, score=0.5, reason="They look alike."):
    evidence = suggestions.Evidence(later.trace_id, earlier.trace_id, score, "stacks", reason)
    with Project.locked(later.project_id):
        return suggestions.suggest(evidence)


def join(later, earlier, actor=None, **evidence):
    match = suggestion(later, earlier, **evidence)
    actions.accept(match, actor)
    match.refresh_from_db()
    return match
