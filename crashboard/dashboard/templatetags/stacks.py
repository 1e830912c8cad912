from collections.abc import Sequence
from typing import Any

from django import template

from crashboard.dashboard.presenters import stacks
from ingest import grouping
from ingest.crash import Frame

register = template.Library()
register.filter("short_name", grouping.short_name)


@register.inclusion_tag("dashboard/stack.html")
def stack(frames: Sequence[Frame], decisions: Sequence[grouping.Decision] = ()) -> dict[str, Any]:
    """Show frames. The page must link css/stack.css."""
    return {"blocks": stacks.lay_out(frames, decisions or ())}


@register.filter
def address(number: int | None) -> str:
    return "" if number is None else f"{number:#x}"


@register.filter
def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
