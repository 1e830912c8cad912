from typing import Any

from django import template

from ingest.maintenance import under_way
from ingest.models import Project

register = template.Library()


@register.inclusion_tag("dashboard/under_way.html")
def changes_under_way(project: Project) -> dict[str, Any]:
    return {"project": project, "changes": under_way.for_pages(project)}
