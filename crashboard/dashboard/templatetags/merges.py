from typing import Any

from django import template

from ingest.issues import decisions, merging
from ingest.models import Issue

register = template.Library()
register.filter(decisions.own_state)

#: One pattern can join thousands.
MAX_JOINED = 20


@register.simple_tag
def undoable(issue: Issue) -> dict[str, Any]:
    """List the issues that can be taken out of this one."""
    members = merging.undoable(issue)
    joined = [member for member in members if member.is_joined]
    for member in members:
        member.project = issue.project
    return {
        "merged": [member for member in members if member.merged_by_hand],
        "joined": joined[:MAX_JOINED],
        "more_joined": len(joined[MAX_JOINED:]),
    }
