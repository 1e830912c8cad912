from typing import Any

from django import template
from django.template import Context

from ingest.issues.matches import queries
from ingest.models import Crash, Issue, Match, Project
from ingest.releases.first_seen import first_release

register = template.Library()

#: The rest are on a page of their own.
JOINS_SHOWN = 3


@register.simple_tag
def latest_joins(issue: Issue) -> dict[str, Any]:
    joins = queries.with_issues(queries.joins_of(issue))
    total = joins.count()  # Most issues have none, and counting costs far less than loading.
    return {"shown": list(joins.reverse()[:JOINS_SHOWN]) if total else [], "total": total}


@register.simple_tag(takes_context=True)
def best_suggestion(context: Context, issue: Issue) -> dict[str, Any] | None:
    """Describe it from this issue's side. The context has the project's `releases`."""
    suggestions = queries.with_issues(queries.suggestions_for(issue))
    total = suggestions.count()
    match = suggestions.first() if total else None
    if not match:
        return None
    other = match.other if match.issue == issue else match.issue
    return {
        "match": match,
        "other": other,
        "release": first_release(other, context["releases"]),
        "more": total - 1,
    }


@register.simple_tag
def join_of(crash: Crash) -> Match | None:
    if crash.trace.effective_home_id == crash.signature.issue_id:  # A joined home redirects.
        return None
    match = queries.matches_of([crash]).get(crash)
    return match if match and match.state == Match.State.JOINED else None


@register.simple_tag
def count_suggestions(project: Project) -> int:
    return queries.suggestions_in(project).count()
