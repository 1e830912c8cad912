"""The report that goes upstream: what it says, and what it leaves out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from crashboard.devices.labels import device_label
from crashboard.display import frame_hints, kinds
from crashboard.upstream.findings.evidence import Finding
from crashboard.upstream.findings.rules import findings_for
from crashboard.upstream.reports import markup
from crashboard.upstream.reports.markup import Section
from crashboard.upstream.reports.privacy import base_name, scrub, scrub_all_but_folders
from crashboard.upstream.trackers import Body
from ingest.crash import Crash, Frame, InlinedCall, Kind, Thread, Trust
from ingest.formats.fields.os_versions import with_beta
from ingest.grouping import Rules, short_name, sign
from ingest.grouping.calls import blamed_frames, calls_of
from ingest.grouping.kills import kill_of

MAX_TITLE = 200
MAX_FRAMES = 128
MAX_HEAP_STACKS = 3
MAX_HEAP_FRAMES = 16
MAX_ROWS = 10
MAX_MESSAGE = 400
STACK_HEADINGS = {
    Kind.NATIVE: "Crashed thread",
    Kind.EXCEPTION: "Exception backtrace",
    Kind.HANG: "Blocked thread",
    Kind.MEMORY: "Stack",
}

# (Worker), in: freed by thread T3 (Worker)
_THREAD_NAME = re.compile(r" \(.*\)| '.*'")

#: Labels and their counts, largest first.
Counts = Sequence[tuple[str, int]]


@dataclass(frozen=True)
class Report:
    """Only what is named here leaves: never logs, memory, registers, tags or the process's name."""

    #: Resolved.
    crash: Crash
    issue_title: str
    count: int = 1
    os_versions: Counts = ()
    devices: Counts = ()
    #: What people call the device of `crash`.
    device_name: str = ""

    @cached_property
    def findings(self) -> list[Finding]:
        # Evidence is a shortened quotation, in which half of a secret would go unrecognised.
        message = self.crash.message and scrub(self.crash.message)
        causes = [scrub(cause) for cause in self.crash.causes]
        findings = findings_for(replace(self.crash, message=message, causes=causes))
        return [replace(finding, evidence=scrub(finding.evidence)) for finding in findings]

    @cached_property
    def title(self) -> str:
        fault = scrub(self.crash.exception or self.crash.signal or "Crash")
        title = self._scrubbed_title
        # The titles of kills and of other kinds say it themselves.
        if self.crash.kind is Kind.NATIVE and not kill_of(self.crash):
            title = f"{fault}: {title}"
        suffix = f" ({self.os_label[:40]})" if self.os_label else ""
        title = markup.inert_title(title)[: MAX_TITLE - len(suffix)]
        return (title + markup.inert_title(suffix))[:MAX_TITLE]

    @property
    def _scrubbed_title(self) -> str:
        place, colon, message = self.issue_title.partition(": ")
        names = {call.name for call in calls_of(self.crash, Rules.default())}
        # In "Auth::checkPassword: Check failed", the function is no label of what follows.
        if place.rpartition(" from ")[2] in names:
            return f"{scrub(place)}{colon}{scrub(message)}"
        return scrub(self.issue_title)

    @property
    def device(self) -> str:
        identifier = self.crash.device or ""
        return scrub(device_label(identifier, self.device_name or identifier))

    @property
    def os_label(self) -> str:
        """The OS of the crash that is shown."""
        name = " ".join(filter(None, [self.crash.os_name, self.crash.os_version]))
        return name and with_beta(name, self.crash.beta, self.crash.beta_number)

    @property
    def frame_count(self) -> int:
        return min(len(blamed_frames(self.crash)), MAX_FRAMES)

    def document(self) -> str:
        """Return the whole report as Markdown, title included."""
        return f"## `{self.title}`\n\n{self.body(Body.MARKDOWN)}"

    def body(self, body: Body, frames: int = MAX_FRAMES, brief: bool = False) -> str:
        """Return the report with at most `frames` frames; if brief, with little besides them."""
        stack = blamed_frames(self.crash)
        heading = STACK_HEADINGS[Kind.EXCEPTION if self.crash.exception_frames else self.crash.kind]
        sections = [Section("Crash", self._facts(brief)), Section(heading, _stack(stack, frames))]
        if not brief:
            heap_stacks = self.crash.heap_stacks[:MAX_HEAP_STACKS]
            heap_frames = min(frames, MAX_HEAP_FRAMES)
            shown = stack[:frames]
            for heap_stack in heap_stacks:
                shown += heap_stack.frames[:heap_frames]
            sections += [
                Section(kinds.heap_heading(self.crash), _heap_lines(heap_stacks, heap_frames)),
                _hints(stack[:frames]),
                Section("Findings", list(self._findings())),
                Section("Crashes by OS version", _counts(self.os_versions)),
                Section("Crashes by device", _counts(self.devices)),
                Section("Build ids", _build_ids(shown)),
            ]
        sections.append(Section("Steps to reproduce", prose="(Add the steps here.)"))
        return markup.render(sections, body)

    def _facts(self, brief: bool) -> list[str]:
        crash = self.crash
        address = None if crash.fault_address is None else f"at {crash.fault_address:#x}"
        code = crash.code and f"({scrub(crash.code)})"
        facts: dict[str, list[str | None]] = {
            "Fault": [scrub(crash.exception or ""), crash.signal, code, address],
            "Message": [] if brief else [scrub(crash.message or "").partition("\n")[0]],
            "OS": [self.os_label, crash.os_build and f"({crash.os_build})"],
            "Device": [self.device, crash.arch, "(emulator)" if crash.emulator else None],
            "Seen": ["once" if self.count == 1 else f"{self.count:,} times"],
        }
        lines = {label: " ".join(filter(None, words)) for label, words in facts.items()}
        return [f"{label}: {text[:MAX_MESSAGE]}" for label, text in lines.items() if text]

    def _findings(self) -> Iterator[str]:
        for finding in self.findings:
            yield f"Certain: {finding.text}" if finding.certain else finding.text
            yield f"    {finding.evidence}"


def private_title(crash: Crash, rules: Rules) -> str:
    """Write a crash's title from its message without secrets, and without its thread's name.

    A stored title masks numbers and is cut short, which leaves parts that no pattern would find.
    """
    message = crash.message and scrub_all_but_folders(crash.message)
    return sign(replace(crash, message=message, thread_name=None), rules).title


def _stack(frames: Sequence[Frame], limit: int) -> list[str]:
    lines = []
    for position, frame in enumerate(frames[:limit]):
        place = f"#{position:02}" if frame.language else f"#{position:02} {_place(frame)}"
        lines += [f"{place} {_function(call)}{_source(call)} [inlined]" for call in frame.inlined]
        name = _function(frame) or placeholder(frame)
        plus = f" + {frame.function_offset}" if name and frame.function_offset else ""
        doubt = " [nearest export?]" if frame.function and frame.name_is_doubtful else ""
        doubt += " [found by scanning]" if frame.trust is Trust.SCAN else ""
        lines.append(f"{place} {name}{plus}{_source(frame)}{doubt}")
    if rest := len(frames[limit:]):
        lines.append(f"... {rest} more frame{'' if rest == 1 else 's'}")
    return lines


def _heap_lines(stacks: Sequence[Thread], limit: int) -> list[str]:
    lines = []
    for stack in stacks:
        lines.append(f"{scrub(_THREAD_NAME.sub('', stack.name))[:100]}:")
        lines += _stack(stack.frames, limit)
    return lines


def _hints(frames: Sequence[Frame]) -> Section:
    lines: list[str] = []
    for position, frame in enumerate(frames):
        if frame.hints and len(lines) < MAX_ROWS:
            # Scrubbed before they are shortened, or half of a secret would go unrecognised.
            hints = tuple(hint._replace(text=scrub(hint.text)) for hint in frame.hints)
            lines.append(f"#{position:02} {frame_hints.in_a_line(hints)}")
    return Section("Hints for unnamed frames", lines, frame_hints.CAVEAT if lines else "")


def _place(frame: Frame) -> str:
    module = base_name(frame.module or "???")[:100]
    if frame.trust and not frame.module:
        return module  # A walk that went astray gives a word of the stack's memory.
    offset = frame.address if frame.image_offset is None else frame.image_offset
    return module if offset is None else f"{module} {offset:#x}"


def _function(call: Frame | InlinedCall) -> str:
    # The short name also drops the argument values that lldb prints.
    return scrub(short_name(call.function)) if call.function else ""


def placeholder(frame: Frame) -> str:
    """Return what was printed for an unnamed function, if that helps its owner to find it.

    A load address alone says nothing, because every launch moves the library.
    """
    printed = frame.raw_function or ""
    is_needed = frame.image_offset is None and frame.function_offset is not None
    return scrub(printed)[:100] if is_needed or "lldb_unnamed_" in printed else ""


def _source(call: Frame | InlinedCall) -> str:
    if not call.file:
        return ""
    name = base_name(call.file.partition("?")[0])[:100]  # A script's file may be a URL.
    column = call.column if isinstance(call, Frame) and call.line else None
    numbers = "".join(f":{number}" for number in (call.line, column) if number)
    return f" ({name}{numbers})"


def _counts(counts: Counts) -> list[str]:
    lines = [f"{scrub(label)}: {count:,}" for label, count in counts[:MAX_ROWS]]
    if rest := counts[MAX_ROWS:]:
        lines.append(f"{len(rest)} others: {sum(count for _, count in rest):,}")
    return lines


def _build_ids(frames: Sequence[Frame]) -> list[str]:
    lines = []
    for frame in frames:
        if frame.build_id and not frame.language:  # An R8 mapping is of no use to others.
            lines.append(f"{base_name(frame.module or '???')[:100]} {frame.build_id}")
    return list(dict.fromkeys(lines))
