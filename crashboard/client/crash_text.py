"""The JSON of crashes that were symbolicated, here or on a server, as text for a terminal."""

from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from django.utils.text import capfirst
from rich.console import Console
from rich.text import Text

from crashboard.devices.labels import device_label
from crashboard.display import frame_hints, kinds
from crashboard.display.wording import joined, plural
from ingest.crash import Hint, HintKind, Trust
from symbols.base.batches import grouped
from symbols.base.text import escaped

Json = dict[str, Any]
#: A line and its style.
Lines = Iterator[tuple[str, str]]
SEEN_HEADINGS = {
    "same": "Seen before, with the same signature",
    "joined": "Seen before, and would be joined to",
    "similar": "Not seen before, and only similar to",
}


class Result(NamedTuple):
    crash: Json
    #: Shared by the crashes of one run that are one issue.
    group: int
    #: Why it is in the group of a crash with another signature.
    join_reason: str = ""


class Outcome(NamedTuple):
    file: str
    results: list[Result]
    #: Why the file holds no crash, or what was left out.
    detail: str | None


def show(console: Console, outcomes: list[Outcome]) -> None:
    lines: list[tuple[str, str]] = []
    for outcome in outcomes:
        lines += _file_lines(*outcome)
    lines += _groups(outcomes)
    for text, style in lines:
        console.print(Text(escaped(text), style))


def _groups(outcomes: list[Outcome]) -> Lines:
    """Say which of several crashes are one bug."""
    crashes: list[tuple[str, Result]] = []
    for file, results, _ in outcomes:
        for number, result in enumerate(results, start=1):
            crashes.append((f"{file}, crash {number}" if len(results) > 1 else file, result))
    if len(crashes) < 2:
        return
    groups = grouped(crashes, lambda crash: crash[1].group)
    yield f"{len(crashes)} crashes in {plural(len(groups), 'group')}", "bold"
    for number, members in groups.items():
        _, first = members[0]
        issue = f"({first.crash['seen']['issue']['short_id']})" if first.crash.get("issue") else ""
        yield joined(" ", f"  Group {number}:", first.crash["signature"]["title"], issue), "bold"
        for name, result in members:
            yield f"    {name}", ""
            if result.join_reason:
                yield f"      Joined: {result.join_reason}", "dim"


def _file_lines(file: str, results: list[Result], detail: str | None) -> Lines:
    if detail:
        yield f"{file}: {detail}", "yellow" if results else "red"
    for crash, *_ in results:
        yield f"{file}: {crash['signature']['title']}", "bold"
        if facts := summary(crash):
            yield f"  {facts}", ""
        for line in (*(crash["message"] or "").splitlines(), *crash["notes"]):
            yield f"  {line}", "yellow"
        yield "", ""
        yield from _stacks(crash)
        yield "", ""
        yield from _conclusions(crash)
        yield "", ""
        if "seen" in crash:
            yield from _seen(crash["seen"], is_weak=crash["signature"]["weak"])
            yield "", ""


def summary(crash: Json) -> str:
    """Return the fault and where it happened, in one line."""
    address = crash["fault_address"] and f"at {crash['fault_address']}"
    beta = "beta" if crash["beta"] else None
    os_version = joined(" ", crash["os_name"], crash["os_version"], beta)
    fault = joined(" ", crash["exception"], crash["signal"], crash["code"], address)
    place = "emulator" if crash["emulator"] else None
    device = crash["device"] and device_label(crash["device"], crash["device_name"])
    facts = (fault, os_version, crash["arch"], device, place, crash["process"])
    return joined(", ", kinds.mark(crash["kind"]), *facts)


def _conclusions(crash: Json) -> Lines:
    for instruction in crash["instructions"]:
        if instruction["is_current"]:
            yield f"  Instruction: {instruction['text']}", ""
    for finding in crash["findings"]:
        yield f"  {'Certain' if finding['certain'] else 'Likely'}: {finding['text']}", ""
    for owner in crash["owners"]:
        yield f"  Owner: {owner['name']}. {owner['reason']}", ""
    for reason in why_unnamed(crash):
        yield f"  Unnamed: {reason}", "dim"
    if any(frame["hints"] for frame in (*crash["frames"], *crash["exception_frames"])):
        yield f"  {frame_hints.CAVEAT}", "dim"


def why_unnamed(crash: Json) -> list[str]:
    return list(dict.fromkeys(frame["reason"] for frame in crash["frames"] if frame["reason"]))


def _seen(seen: Json, *, is_weak: bool) -> Lines:
    issue = seen["issue"]
    if not issue:
        yield "  New: no issue of the project has this crash, or one like it.", "bold green"
        return
    heading = SEEN_HEADINGS[seen["relation"]]
    yield f"  {heading}: {issue['short_id']} {issue['title']}", "bold cyan"
    fixed_in = issue["resolved_in"] and f"fixed in {issue['resolved_in']}"
    last_seen = issue["last_seen"] and f"last on {issue['last_seen'][:10]}"
    count = plural(issue["count"], "crash", "crashes")
    yield f"    {joined(', ', capfirst(issue['status']), fixed_in, count, last_seen)}", ""
    if seen["reason"]:
        yield f"    {seen['reason']}", ""
    if seen["stored_crash"]:
        yield "    This very report is among its crashes.", ""
    elif is_weak and seen["relation"] == "same":
        yield "    The signature is weak, so the issue may hold several bugs.", "yellow"
    yield f"    {issue['url']}", ""


def _stacks(crash: Json) -> Lines:
    if crash["exception_frames"]:
        yield "  Where the exception was thrown", ""
        yield from _stack(crash["exception_frames"], crash["signed_exception_frames"])
        yield "", ""
        yield f"  {kinds.THREADS[crash['kind']]}", ""
    if crash["why_no_stack"]:
        yield f"  {crash['why_no_stack']}", "dim"
    yield from _stack(crash["frames"], crash["signed_frames"])
    for stack in crash["heap_stacks"]:
        yield "", ""
        yield f"  {capfirst(stack['name'])}", ""
        yield from _stack(stack["frames"], ())


def _stack(frames: list[Json], signed: Container[int]) -> Lines:
    width = max((len(frame["module"] or "?") for frame in frames), default=0)
    for position, frame in enumerate(frames):
        mark = "*" if position in signed else " "
        start = f"{mark} #{position:<3} {frame['module'] or '?':{width}}"
        style = "bold" if position in signed else "dim" if frame["is_system"] else ""
        for call in calls_of(frame):
            yield f"{start}  {call}", style
        if frame["hints"]:
            hints = tuple(Hint(HintKind(hint["kind"]), hint["text"]) for hint in frame["hints"])
            yield f"{' ' * len(start)}    hints: {frame_hints.in_a_line(hints)}", "dim italic"


def calls_of(frame: Json) -> Iterator[str]:
    """Yield the calls that are inlined in a frame, and then its own."""
    for call in frame["inlined"]:
        yield joined(" ", call["function"], _place(call), "[inlined]")
    yield joined(" ", _name(frame), "(scanned)" if frame["trust"] == Trust.SCAN else None)


def _name(frame: Json) -> str:
    if not frame["function"]:
        return joined(" ", frame["address"], f"({frame['status'].replace('_', ' ')})")
    offset = None if frame["function_offset"] is None else f"+ {frame['function_offset']}"
    inferred = "(inferred)" if frame["status"] == "inferred" else None
    return joined(" ", frame["function"], offset, _place(frame), inferred)


def _place(call: Json) -> str:
    line = f":{call['line']}" if call["line"] else ""
    return f"at {call['file']}{line}" if call["file"] else ""
