"""The report that goes upstream: what it says, and what it leaves out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from crashboard.upstream.findings.rules import Finding, findings_for
from crashboard.upstream.reports import markup
from crashboard.upstream.reports.markup import Section
from crashboard.upstream.reports.privacy import base_name, scrub
from crashboard.upstream.trackers import Body
from ingest.crash import Crash, Frame, InlinedCall
from ingest.grouping import short_name
from ingest.grouping.calls import blamed_frames

MAX_TITLE = 200
MAX_FRAMES = 128
MAX_ROWS = 10
MAX_MESSAGE = 400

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

    @cached_property
    def findings(self) -> list[Finding]:
        return findings_for(self.crash)

    @cached_property
    def title(self) -> str:
        title = f"{self.crash.exception or self.crash.signal or 'Crash'}: {self.issue_title}"
        suffix = f" ({self.os_label[:40]})" if self.os_label else ""
        title = markup.inert_title(scrub(title))[: MAX_TITLE - len(suffix)]
        return (title + markup.inert_title(suffix))[:MAX_TITLE]

    @property
    def os_label(self) -> str:
        """The OS of the crash that is shown."""
        name = " ".join(filter(None, [self.crash.os_name, self.crash.os_version]))
        return f"{name} beta" if name and self.crash.beta else name

    @property
    def frame_count(self) -> int:
        return min(len(blamed_frames(self.crash)), MAX_FRAMES)

    def document(self) -> str:
        """Return the whole report as Markdown, title included."""
        return f"## `{self.title}`\n\n{self.body(Body.MARKDOWN)}"

    def body(self, body: Body, frames: int = MAX_FRAMES, brief: bool = False) -> str:
        """Return the report with at most `frames` frames; if brief, with little besides them."""
        stack = blamed_frames(self.crash)
        heading = "Exception backtrace" if self.crash.exception_frames else "Crashed thread"
        sections = [Section("Crash", self._facts(brief)), Section(heading, _stack(stack, frames))]
        if not brief:
            sections += [
                Section("Findings", list(self._findings())),
                Section("Crashes by OS version", _counts(self.os_versions)),
                Section("Crashes by device", _counts(self.devices)),
                Section("Build ids", _build_ids(stack[:frames])),
            ]
        sections.append(Section("Steps to reproduce", prose="(Add the steps here.)"))
        return markup.render(sections, body)

    def _facts(self, brief: bool) -> list[str]:
        crash = self.crash
        address = None if crash.fault_address is None else f"at {crash.fault_address:#x}"
        facts: dict[str, list[str | None]] = {
            "Fault": [crash.exception, crash.signal, crash.code and f"({crash.code})", address],
            "Message": [] if brief else [scrub(crash.message or "").partition("\n")[0]],
            "OS": [self.os_label, crash.os_build and f"({crash.os_build})"],
            "Device": [crash.device, crash.arch, "(emulator)" if crash.emulator else None],
            "Seen": ["once" if self.count == 1 else f"{self.count:,} times"],
        }
        lines = {label: " ".join(filter(None, words)) for label, words in facts.items()}
        return [f"{label}: {text[:MAX_MESSAGE]}" for label, text in lines.items() if text]

    def _findings(self) -> Iterator[str]:
        for finding in self.findings:
            yield f"Certain: {finding.text}" if finding.certain else finding.text
            yield f"    {scrub(finding.evidence)}"


def _stack(frames: Sequence[Frame], limit: int) -> list[str]:
    lines = []
    for position, frame in enumerate(frames[:limit]):
        module = base_name(frame.module or "???")[:100]
        offset = frame.address if frame.image_offset is None else frame.image_offset
        place = f"#{position:02} {module}" + ("" if offset is None else f" {offset:#x}")
        lines += [f"{place} {_function(call)}{_source(call)} [inlined]" for call in frame.inlined]
        plus = f" + {frame.function_offset}" if frame.function and frame.function_offset else ""
        doubt = " [nearest export?]" if frame.function and frame.name_is_doubtful else ""
        lines.append(f"{place} {_function(frame)}{plus}{_source(frame)}{doubt}")
    if rest := len(frames[limit:]):
        lines.append(f"... {rest} more frame{'' if rest == 1 else 's'}")
    return lines


def _function(call: Frame | InlinedCall) -> str:
    # The short name also drops the argument values that lldb prints.
    return scrub(short_name(call.function)) if call.function else ""


def _source(call: Frame | InlinedCall) -> str:
    if not call.file:
        return ""
    return f" ({base_name(call.file)[:100]}{f':{call.line}' if call.line else ''})"


def _counts(counts: Counts) -> list[str]:
    lines = [f"{label}: {count:,}" for label, count in counts[:MAX_ROWS]]
    if rest := counts[MAX_ROWS:]:
        lines.append(f"{len(rest)} others: {sum(count for _, count in rest):,}")
    return lines


def _build_ids(frames: Sequence[Frame]) -> list[str]:
    lines = (f"{base_name(f.module or '???')[:100]} {f.build_id}" for f in frames if f.build_id)
    return list(dict.fromkeys(lines))
