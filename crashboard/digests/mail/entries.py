"""What a mail says about each issue. Every text in an entry is one short, printable line."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice

from django.db.models import prefetch_related_objects

from crashboard.digests.mail.sections import Item
from crashboard.display import kinds
from crashboard.display.wording import one_line
from crashboard.upstream import issue_owners
from crashboard.web import links
from ingest.crash import Frame
from ingest.grouping import is_machinery, short_name
from ingest.models import Issue, IssueOs, Trace

MAX_FRAMES = 3
MAX_OS_VERSIONS = 4


@dataclass(frozen=True, slots=True)
class FrameLine:
    number: int
    function: str
    module: str


@dataclass(frozen=True, slots=True)
class Entry:
    title: str
    short_id: str
    url: str
    count: int
    #: Empty for a native crash.
    kind: str
    signal: str
    #: What happened to it, such as "Back in 2.1".
    note: str
    frames: list[FrameLine]
    os_versions: str
    owner: str
    upstream_url: str


def describe(items: Sequence[Item]) -> list[Entry]:
    issues = [item.issue for item in items]
    prefetch_related_objects(issues, "systems")
    owners = issue_owners.first_owners(issues)
    traces = Trace.objects.only("packed_resolved", "packed_decisions").in_bulk(
        [issue.trace_id for issue in issues if issue.trace_id]
    )
    return [
        Entry(
            title=one_line(issue.title, 120),
            short_id=issue.short_id,
            url=links.absolute("issue", issue.pk),
            count=issue.count,
            kind=kinds.mark(issue.kind),
            signal=one_line(issue.signal, 40),
            note=one_line(_note(item), 160),
            frames=_top_frames(traces[issue.trace_id]) if issue.trace_id in traces else [],
            os_versions=_os_versions(issue),
            owner=one_line(owners[issue.pk].name, 60) if issue.pk in owners else "",
            upstream_url=links.absolute("issue-upstream", issue.pk),
        )
        for item, issue in zip(items, issues, strict=True)
    ]


def _note(item: Item) -> str:
    notes = []
    if item.regressed:
        notes.append(f"Back in {item.regressed_in}" if item.regressed_in else "Back after its fix")
    if item.spike:
        notes.append(f"Spiked: {item.spike}")
    if item.reached:
        notes.append(f"Now on {_first_few(item.reached)}")
    if item.issue.status == Issue.Status.RESOLVED:
        notes.append("Already resolved")
    return ". ".join(notes)


def _top_frames(trace: Trace) -> list[FrameLine]:
    """Pick the frames that make the signature, and fill up with specific ones below them."""
    crash = trace.resolved
    kept = {d.frame for d in trace.decisions if d.kept and d.frame is not None}
    frames = crash.frames if kept else crash.exception_frames or crash.frames
    below = range(max(kept, default=-1) + 1, len(frames))
    numbers = chain(sorted(kept), (n for n in below if not is_machinery(frames[n])))
    # Neighbours that would read the same, such as a library's unnamed frames, are listed once.
    runs = groupby(numbers, lambda n: (_function(frames[n]), frames[n].module))
    firsts = islice((next(run) for _, run in runs), MAX_FRAMES)
    lines = [_frame_line(number, frames[number]) for number in firsts]
    return lines or [_frame_line(*numbered) for numbered in enumerate(frames[:MAX_FRAMES])]


def _function(frame: Frame) -> str:
    if frame.function:
        # A title may come from an inlined call, so the innermost one is named too.
        inlined = [call.function for call in frame.inlined[:1] if call.function]
        return " in ".join(map(short_name, [*inlined, frame.function]))
    return "(no name)" if frame.image_offset is None else f"+{frame.image_offset:#x}"


def _frame_line(number: int, frame: Frame) -> FrameLine:
    return FrameLine(number, one_line(_function(frame), 90), one_line(frame.module or "", 50))


def _os_versions(issue: Issue) -> str:
    os_versions = sorted(
        issue.systems.all(), key=lambda os_version: (-os_version.count, _os_label(os_version))
    )
    return _first_few([f"{_os_label(s)} ({s.count:,})" for s in os_versions if s.count])


def _os_label(os_version: IssueOs) -> str:
    if not os_version.os_version:
        return one_line(f"unknown {os_version.os_name} version", 40)
    return one_line(
        f"{os_version.os_name} {os_version.os_version}{' beta' if os_version.beta else ''}", 40
    )


def _first_few(texts: list[str]) -> str:
    shown, left_out = ", ".join(texts[:MAX_OS_VERSIONS]), len(texts) - MAX_OS_VERSIONS
    return f"{shown} and {left_out} more" if left_out > 0 else shown
