"""A brief's stacks, with the source and links of their top frames."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum

from django.utils.text import capfirst

from crashboard.brief.document import CUT, Line, Section, more, shortened, top_first
from crashboard.brief.masking import masked
from crashboard.display import frame_hints, kinds, stack_layout
from crashboard.sources.frames import FrameSource, Sources
from crashboard.upstream.reports.content import placeholder
from crashboard.upstream.reports.privacy import without_home
from ingest.crash import Crash, Frame, FrameStatus, InlinedCall, Language
from ingest.grouping import Decision, Rules, short_name
from ingest.grouping.signature import exception_decisions

#: So many of the frames that are not the system's come first, and have links.
TOP_FRAMES = 4
#: The frames after these are cut before any source is.
NEAR_FRAMES = 16
#: Lines of source on each side of a call that are cut after the others.
NEAR_LINES = 2
#: A shorter run of system frames or of recursion is listed, since a text cannot be unfolded.
MIN_FOLD = 10
MAX_RELATED_STACKS = 6
MAX_NAME_BYTES = 180
MAX_PATH = 140

# What is private in a script's address: ada:pw@ and ?key=1 in https://ada:pw@host/app.js?key=1
_URL_SECRETS = re.compile(r"(?<=://)[^/]*@|\?.*")

Call = Frame | InlinedCall


class Rank(IntEnum):
    """From what is cut last to what is cut first."""

    HEADING = 0
    TOP_FRAME = 1
    FIRST_SOURCE = 2
    NEAR_FRAME = 3
    NEAR_SOURCE = 4
    FAR_SOURCE = 5
    FAR_FRAME = 6


def thrown(report: Crash, rules: Rules, sources: Sources) -> Section:
    frames = report.exception_frames
    lines = _stack(frames, exception_decisions(report, rules) if frames else [], sources)
    return Section(
        "Where the exception was thrown", lines, weight=14, note=_legend(frames, sources)
    )


def crashed(report: Crash, decisions: Sequence[Decision], sources: Sources) -> Section:
    lines = _stack(report.frames, decisions, sources)
    if report.exception_frames:
        return Section(kinds.THREADS[report.kind], lines, weight=2)
    return Section(
        kinds.THREADS[report.kind], lines, weight=14, note=_legend(report.frames, sources)
    )


def related(report: Crash, sources: Sources) -> Section:
    """Where the memory was freed, allocated or used before, or what holds a hung thread's lock."""
    stacks = [*report.heap_stacks, *report.threads]
    lines = []
    for stack in stacks[:MAX_RELATED_STACKS]:
        lines.append(Line(f"{capfirst(masked(stack.name))}:", Rank.HEADING))
        lines += _stack(stack.frames, [], sources)
    lines += top_first(more(len(stacks) - MAX_RELATED_STACKS))
    heading = "Threads that hold the lock" if report.threads else kinds.heap_heading(report)
    return Section(heading, lines, weight=10)


def _legend(frames: Sequence[Frame], sources: Sources) -> str:
    sentences = ["Innermost call first. `*` marks a frame that identifies the issue."]
    if _has_source_lines(frames, sources):
        sentences.append("Source is as it was built, and `>` marks the call's line.")
    if any(frame.language is Language.JAVASCRIPT for frame in frames):
        sentences.append("Source maps are not applied: JavaScript's lines are those of the bundle.")
    if any(frame.hints for frame in frames):
        sentences.append(frame_hints.CAVEAT)
    return " ".join(sentences)


def _has_source_lines(frames: Sequence[Frame], sources: Sources) -> bool:
    for frame in frames:
        for call in frame.calls:
            source = sources.of(call)
            if source and source.lines:
                return True
    return False


def _stack(frames: Sequence[Frame], decisions: Sequence[Decision], sources: Sources) -> list[Line]:
    lines = []
    own_frames_above = 0
    for block in stack_layout.lay_out(frames, decisions):
        if block.folded_as and len(block.lines) >= MIN_FOLD:
            span = f"#{block.lines[0].position} to #{block.lines[-1].position}"
            lines.append(Line(f"  {span}: {block.folded_as}", Rank.NEAR_FRAME))
            continue
        for row in block.lines:
            rank = _rank(row, own_frames_above)
            for call in row.frame.calls:
                lines += _call(row, call, sources.of(call) or FrameSource(), rank)
            lines += _hints(row.frame, rank)
            if not row.is_system:
                own_frames_above += 1
    return lines


def _rank(row: stack_layout.Line, own_frames_above: int) -> Rank:
    if row.position == 0 or row.kept or (not row.is_system and own_frames_above < TOP_FRAMES):
        return Rank.TOP_FRAME
    depth = row.position if row.is_system else own_frames_above
    return Rank.NEAR_FRAME if depth < NEAR_FRAMES else Rank.FAR_FRAME


def _call(row: stack_layout.Line, call: Call, source: FrameSource, rank: Rank) -> Iterator[Line]:
    rank = Rank.TOP_FRAME if source.lines else rank
    start = f"{'*' if row.kept else ' '} #{row.position}"
    remarks = _remarks(row) if call is row.frame else ["inlined"]
    parts = [start, _name(row, call), _place(call, source), *(f"[{each}]" for each in remarks)]
    yield Line(" ".join(filter(None, parts)), rank)
    near = Rank.FIRST_SOURCE if source.is_first else Rank.NEAR_SOURCE
    if source.url and rank is Rank.TOP_FRAME:
        yield Line(f"      {source.url}", near)
    yield from _source_lines(source, call.line or 0, near)


def _hints(frame: Frame, rank: Rank) -> list[Line]:
    hints = tuple(hint._replace(text=masked(hint.text)) for hint in frame.hints)
    return [Line(f"      hints: {frame_hints.in_a_line(hints)}", rank)] if hints else []


def _source_lines(source: FrameSource, own_line: int, near: Rank) -> Iterator[Line]:
    for number, text in enumerate(source.lines or [], source.first_line or 1):
        rank = near if abs(number - own_line) <= NEAR_LINES else Rank.FAR_SOURCE
        yield Line(f"    {'>' if number == own_line else ' '} {number:>4} | {text}", rank)


def _name(row: stack_layout.Line, call: Call) -> str:
    frame = row.frame
    if call.function:
        # The short name also drops the argument values that lldb prints.
        name = masked(call.function if frame.language else short_name(call.function))
    elif call is frame and not frame.language:
        name = placeholder(frame)
    else:
        return "(anonymous)" if row.place is None or call is not frame else hex(row.place)
    if not name:
        return "?" if row.place is None else hex(row.place)
    name = shortened(name, MAX_NAME_BYTES)
    has_offset = call is frame and frame.function_offset and not frame.line
    return f"{name} + {frame.function_offset}" if has_offset else name


def _place(call: Call, source: FrameSource) -> str:
    """Give the path in the repository, or else the one that the build or the report has."""
    if not call.file:
        return f"at line {call.line}" if call.line else ""
    path = source.path or without_home(_URL_SECRETS.sub("", call.file))
    if len(path) > MAX_PATH:
        path = CUT + path[-MAX_PATH:]
    column = call.column if isinstance(call, Frame) and call.line else None
    return f"at {path}" + "".join(f":{number}" for number in (call.line, column) if number)


def _remarks(row: stack_layout.Line) -> list[str]:
    frame = row.frame
    applies = {
        frame.module or "": True,
        row.gap: True,
        "inlined": frame.is_inlined,
        "nearest export?": bool(frame.function) and frame.name_is_doubtful,
        "build inferred": frame.status is FrameStatus.INFERRED,
        "found by scanning, may be stale": row.is_scanned,
    }
    return [remark for remark, is_true in applies.items() if remark and is_true]
