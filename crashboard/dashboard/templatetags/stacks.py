from collections.abc import Sequence
from typing import Any

from django import template

from crashboard.dashboard.presenters import stacks
from ingest import grouping
from ingest.crash import Crash, Frame
from ingest.grouping.signature import exception_decisions

register = template.Library()
register.filter("short_name", grouping.short_name)


@register.inclusion_tag("dashboard/stack.html")
def stack(frames: Sequence[Frame], decisions: Sequence[grouping.Decision] = ()) -> dict[str, Any]:
    """Show frames. The page must link css/stack.css."""
    return {"blocks": stacks.lay_out(frames, decisions or ())}


@register.inclusion_tag("dashboard/stack.html")
def exception_stack(crash: Crash, rules: grouping.Rules) -> dict[str, Any]:
    """Show where the exception was thrown, which is the stack that the signature is made from."""
    return stack(crash.exception_frames, exception_decisions(crash, rules))


@register.filter
def address(number: int | None) -> str:
    return "" if number is None else f"{number:#x}"


@register.filter
def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
