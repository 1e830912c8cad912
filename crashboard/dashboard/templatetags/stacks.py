from collections.abc import Sequence
from typing import Any

from django import template

from crashboard.dashboard.presenters import excerpts
from crashboard.display import frame_hints, stack_layout
from crashboard.sources.frames import Sources
from ingest import grouping
from ingest.crash import Crash, Frame, Hint, InlinedCall, Language, Trust
from ingest.grouping.signature import exception_decisions

register = template.Library()


@register.inclusion_tag("dashboard/stack.html")
def stack(
    frames: Sequence[Frame],
    decisions: Sequence[grouping.Decision] = (),
    sources: Sources | None = None,
) -> dict[str, Any]:
    """Show frames. The page must link css/stack.css."""
    languages = {frame.language for frame in frames}
    return {
        "blocks": stack_layout.lay_out(frames, decisions or ()),
        "sources": sources,
        "opened": excerpts.opened_frame(frames, sources) if sources else None,
        "is_one_language": len(languages) == 1 and None not in languages,
        "has_javascript": Language.JAVASCRIPT in languages,
        "has_scanned": any(frame.trust is Trust.SCAN for frame in frames),
        "hints_caveat": frame_hints.CAVEAT if any(frame.hints for frame in frames) else "",
    }


@register.inclusion_tag("dashboard/stack.html")
def exception_stack(crash: Crash, rules: grouping.Rules, sources: Sources) -> dict[str, Any]:
    """Show where the exception was thrown, which is the stack that the signature is made from."""
    return stack(crash.exception_frames, exception_decisions(crash, rules), sources)


@register.filter
def source_url(call: Frame | InlinedCall, sources: Sources | None) -> str:
    source = sources.of(call) if sources else None
    return (source and source.url) or ""


@register.filter
def excerpts_of(frame: Frame, sources: Sources | None) -> list[excerpts.Excerpt]:
    return excerpts.excerpts_of(frame, sources) if sources else []


@register.filter
def holds(block: stack_layout.Block, frame: Frame | None) -> bool:
    return any(line.frame is frame for line in block.lines)


@register.filter
def short_name(function: str, frame: Frame) -> str:
    """Shorten a native name. In other languages, `<init>` or `<anonymous>` is no template."""
    return function if frame.language else grouping.short_name(function)


@register.filter
def brief_hint(hint: Hint) -> str:
    return frame_hints.brief(hint)


@register.filter
def hint_source(hint: Hint) -> str:
    return frame_hints.SOURCES[hint.kind]


@register.filter
def address(number: int | None) -> str:
    return "" if number is None else f"{number:#x}"


@register.filter
def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
