"""Symbolicated crashes as text for a terminal."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.template.defaultfilters import pluralize
from django.utils.text import capfirst
from rich.console import Console
from rich.text import Text

from crashboard import frame_hints, kinds
from crashboard.upstream import owners
from crashboard.upstream.findings.rules import findings_for
from ingest import grouping
from ingest.crash import Crash, Frame, InlinedCall, Trust
from ingest.grouping.matching import Placement
from ingest.grouping.signature import exception_decisions
from ingest.versions import release_of
from symbols.base.batches import grouped
from symbols.base.text import escaped


@dataclass
class Result:
    report: Crash
    signature: grouping.ComputedSignature
    placement: Placement

    @property
    def releases(self) -> list[str]:
        """Files of builds state no version, so only the report's own is known."""
        return [release_of(self.report.app_version)] if self.report.app_version else []


class Outcome(NamedTuple):
    file: str
    results: list[Result]
    #: Why the file holds no crash, or what was left out.
    detail: str | None


def show(console: Console, outcomes: list[Outcome]) -> None:
    lines: list[tuple[str, str]] = []
    for outcome in outcomes:
        lines += _lines(*outcome)
    lines += _groups(outcomes)
    for text, style in lines:
        console.print(Text(escaped(text), style))


def _groups(outcomes: list[Outcome]) -> Iterator[tuple[str, str]]:
    """Say which of several crashes are one bug."""
    crashes: list[tuple[str, Result]] = []
    for file, results, _ in outcomes:
        for number, result in enumerate(results, start=1):
            crashes.append((f"{file}, crash {number}" if len(results) > 1 else file, result))
    if len(crashes) < 2:
        return
    groups = grouped(crashes, lambda crash: crash[1].placement.issue)
    yield f"{len(crashes)} crashes in {len(groups)} group{pluralize(len(groups))}", "bold"
    for number, members in groups.items():
        _, first = members[0]
        yield f"  Group {number}: {first.signature.title}", "bold"
        for name, result in members:
            yield f"    {name}", ""
            if result.placement.match:
                yield f"      Joined: {result.placement.match.likeness.reason}", "dim"


def _lines(file: str, results: list[Result], detail: str | None) -> Iterator[tuple[str, str]]:
    """Yield each line with its style."""
    if not results:
        yield f"{file}: {detail}", "red"
    for result in results:
        crash = result.report
        yield f"{file}: {result.signature.title}", "bold"
        address = None if crash.fault_address is None else f"at {crash.fault_address:#x}"
        os_version = _joined(" ", crash.os_name, crash.os_version, "beta" if crash.beta else None)
        fault = _joined(" ", crash.exception, crash.signal, crash.code, address)
        place = "emulator" if crash.emulator else None
        facts = (fault, os_version, crash.arch, crash.device, place, crash.process)
        yield f"  {_joined(', ', kinds.mark(crash.kind), *facts)}", ""
        for line in (*(crash.message or "").splitlines(), *crash.notes):
            yield f"  {line}", "yellow"
        yield "", ""
        yield from _stacks(result)
        yield "", ""
        for instruction in crash.instructions:
            if instruction.is_current:
                yield f"  Instruction: {instruction.text}", ""
        for finding in findings_for(crash):
            yield f"  {'Certain' if finding.certain else 'Likely'}: {finding.text}", ""
        for owner in owners.chain(crash):
            yield f"  Owner: {owner.name}. {owner.reason}", ""
        for reason in dict.fromkeys(frame.reason for frame in crash.frames if frame.reason):
            yield f"  Unnamed: {reason}", "dim"
        if any(frame.hints for frame in (*crash.frames, *crash.exception_frames)):
            yield f"  {frame_hints.CAVEAT}", "dim"
        yield "", ""


def _stacks(result: Result) -> Iterator[tuple[str, str]]:
    crash = result.report
    if crash.exception_frames:
        decisions = exception_decisions(crash, grouping.Rules.default())
        yield "  Where the exception was thrown", ""
        yield from _stack(crash.exception_frames, decisions)
        yield "", ""
        yield f"  {kinds.THREADS[crash.kind]}", ""
    if explanation := kinds.why_no_stack(crash):
        yield f"  {explanation}", "dim"
    yield from _stack(crash.frames, result.signature.decisions)
    for stack in crash.heap_stacks:
        yield "", ""
        yield f"  {capfirst(stack.name)}", ""
        yield from _stack(stack.frames, [])


def _stack(frames: list[Frame], decisions: list[grouping.Decision]) -> Iterator[tuple[str, str]]:
    kept = {decision.frame for decision in decisions if decision.kept}
    width = max((len(frame.module or "?") for frame in frames), default=0)
    for position, frame in enumerate(frames):
        start = f"{'*' if position in kept else ' '} #{position:<3} {frame.module or '?':{width}}"
        style = "bold" if position in kept else "dim" if grouping.is_system(frame) else ""
        for call in frame.inlined:
            yield f"{start}  {_joined(' ', call.function, _source(call), '[inlined]')}", style
        scanned = "(scanned)" if frame.trust is Trust.SCAN else None
        yield f"{start}  {_joined(' ', _name(frame), scanned)}", style
        if frame.hints:
            yield f"{' ' * len(start)}    hints: {frame_hints.in_a_line(frame.hints)}", "dim italic"


def _name(frame: Frame) -> str:
    if not frame.function:
        address = None if frame.address is None else hex(frame.address)
        return _joined(" ", address, f"({frame.status.replace('_', ' ')})")
    offset = None if frame.function_offset is None else f"+ {frame.function_offset}"
    inferred = "(inferred)" if frame.status == "inferred" else None
    return _joined(" ", frame.function, offset, _source(frame), inferred)


def _source(place: Frame | InlinedCall) -> str | None:
    return place.file and f"at {place.file}{f':{place.line}' if place.line else ''}"


def _joined(separator: str, *parts: str | None) -> str:
    return separator.join(filter(None, parts))
