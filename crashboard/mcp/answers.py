"""The API's answers, cut down to what an agent needs. Every word takes room in its context."""

from collections.abc import Iterable
from typing import Any

from crashboard.client import crash_text
from symbols.base.text import truncated

Json = dict[str, Any]

MAX_FRAMES = 20
MAX_TEXT = 300
ISSUE_FIELDS = (
    *("id", "short_id", "title", "kind", "status", "resolved_in", "assignee", "count"),
    *("installs", "first_seen", "last_seen", "regressed_at", "url"),
)
RELEASE_FIELDS = ("version", "crashes", "installs", "sessions", "crash_free")


def issue(full: Json) -> Json:
    shown = _known(full, ISSUE_FIELDS)
    if full.get("filtered_count", full["count"]) != full["count"]:
        shown["count_in_search"] = full["filtered_count"]
    return shown


def release(full: Json) -> Json:
    return _known(full, RELEASE_FIELDS)


def crash(full: Json) -> Json:
    seen = full["seen"]
    shown = {
        "title": full["signature"]["title"],
        "relation": seen["relation"],
        "issue": seen["issue"] and issue(seen["issue"]),
        "reason": seen["reason"],
        "signature_is_weak": full["signature"]["weak"] or None,
        "fault": truncated(crash_text.summary(full), MAX_TEXT),
        "message": truncated(full["message"] or "", MAX_TEXT),
        "thrown_at": _stack(full["exception_frames"]),
        "stack": _stack(full["frames"]),
        "heap_stacks": {each["name"]: _stack(each["frames"]) for each in full["heap_stacks"]},
        "findings": [finding["text"] for finding in full["findings"]],
        "owners": [owner["name"] for owner in full["owners"]],
        "why_unnamed": crash_text.why_unnamed(full)[:3],
    }
    return _known(shown, shown)


def _stack(frames: list[Json]) -> list[str]:
    lines = []
    for position, frame in enumerate(frames[:MAX_FRAMES]):
        for call in crash_text.calls_of(frame):
            lines.append(truncated(f"#{position} {frame['module'] or '?'} {call}", MAX_TEXT))
    if len(frames) > MAX_FRAMES:
        lines.append(f"and {len(frames) - MAX_FRAMES} more frames")
    return lines


def _known(fields: Json, names: Iterable[str]) -> Json:
    return {name: fields[name] for name in names if fields.get(name) not in (None, "", [], {})}
