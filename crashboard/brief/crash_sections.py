"""The sections about the one crash that a brief shows: its facts, findings and log."""

from collections.abc import Iterator
from datetime import UTC, datetime

from crashboard.brief.document import Line, Section, more, top_first, wrapped
from crashboard.brief.masking import masked, masked_lines
from crashboard.devices.labels import device_label
from crashboard.devices.names import device_name
from crashboard.display import kinds
from crashboard.display.log_rows import LogRow, log_rows
from crashboard.display.wording import joined, plural
from crashboard.stats.os_versions import OsVersion
from crashboard.upstream.reports.content import Report
from crashboard.web.links import absolute
from ingest.compression import UnreadableError
from ingest.crash import Crash as ParsedCrash
from ingest.crash import Kind
from ingest.models import Crash, Project
from ingest.uploads.full_report import ReadAgain, read_log

MAX_LOG_LINES = 40
MAX_CAUSES = 10
_PRUNED = "This issue's crashes have been pruned by age. Its stack and its counts remain."
# Ranks: the start of each text, then the rest of a long one, then the tags.
_REST, _TAGS = 1, 2


def utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}"


def facts(report: ParsedCrash, crash: Crash | None, project: Project) -> Section:
    lines = _labelled(_fault(report))
    lines += _quoted("Message", report.message or "")
    cause_label = "Rethrown as" if report.kind is Kind.EXCEPTION else "Cause"
    for cause in report.causes[:MAX_CAUSES]:
        lines += _quoted(cause_label, cause)
    lines += top_first(more(len(report.causes) - MAX_CAUSES))
    if crash:
        lines += _labelled(_occurrence(report, crash, project))
    if report.partial or report.notes:
        start = "The report is incomplete." if report.partial else None
        lines.append(Line(f"Note: {joined(' ', start, *map(masked, report.notes))}"))
    if crash and crash.facts.tags:
        tags = ", ".join(map(masked, crash.facts.tags))
        lines += [Line(line, _TAGS) for line in wrapped(f"Tags: {tags}")]
    note = joined(" ", kinds.why_no_stack(report), None if crash else _PRUNED)
    return Section("Crash", lines, weight=6, note=note)


def findings(report: ParsedCrash) -> Section:
    lines = []
    for finding in Report(report, issue_title="").findings:
        lines.append(Line(f"{'Certain' if finding.certain else 'Likely'}: {masked(finding.text)}"))
        lines.append(Line(f"  {finding.evidence}", _REST))
    return Section("Findings", lines, weight=4)


def log(crash: Crash | None, read: ReadAgain) -> Section:
    heading = "End of the log"
    if not (crash and crash.log_lines):
        return Section(heading, [])
    try:
        rows = log_rows(read_log(crash, read), crash.occurred_at)
    except UnreadableError as error:
        return Section(heading, [Line(str(error))])
    if not rows:
        gone = "The log is read from the upload, which has been pruned or now reads differently."
        return Section(heading, [Line(gone)])
    # A private key may have begun before the first line that is shown.
    recent = rows[-2 * MAX_LOG_LINES :]
    entries = list(map(_log_entry, recent, masked_lines(row.line.text for row in recent)))
    # The earliest lines are cut first.
    lines = [Line(entry, -index) for index, entry in enumerate(entries[-MAX_LOG_LINES:])]
    note = "Oldest first, with times counted from the crash."
    if len(rows) > MAX_LOG_LINES:
        note += f" The issue's page has {plural(len(rows) - MAX_LOG_LINES, 'earlier line')}."
    return Section(heading, lines, weight=3, note=note)


def _log_entry(row: LogRow, text: str) -> str:
    line = row.line
    thread = "(other thread)" if line.in_crashed_thread is False else None
    category = line.category and f"[{masked(line.category)}]"
    return joined(" ", row.offset, line.level, category, thread, text)


def _fault(report: ParsedCrash) -> Iterator[tuple[str, str]]:
    if report.format:  # An issue that is being regrouped may be without a stack for a moment.
        yield "Kind", f"{kinds.LABELS[report.kind]}. {kinds.DESCRIPTIONS[report.kind]}"
    code = report.code and f"({masked(report.code)})"
    address = None if report.fault_address is None else f"at {report.fault_address:#x}"
    fault = joined(" ", masked(report.exception or ""), report.signal, code, address)
    yield "Fault" if report.kind is Kind.NATIVE else "Error", fault
    yield from kinds.termination_facts(report)
    for instruction in report.instructions:
        if instruction.is_current:
            feature = instruction.feature and f"(needs {instruction.feature})"
            yield "Instruction", joined(" ", instruction.text, feature)


def _occurrence(report: ParsedCrash, crash: Crash, project: Project) -> Iterator[tuple[str, str]]:
    yield "App version", crash.facts.app_version_label
    if crash.facts.os_label:
        build = report.os_build and f"({report.os_build})"
        yield "OS", joined(" ", OsVersion.of(crash.environment).label, build)
    device = report.device and device_label(report.device, device_name(report.device, project.pk))
    yield "Device", joined(" ", masked(device or ""), "(emulator)" if report.emulator else None)
    yield "Architecture", report.arch or ""
    yield "Process", masked(report.process or "")
    yield "Thread", masked(report.thread_name or "")
    yield "Occurred", utc(crash.occurred_at)
    yield "This crash", absolute("crash", crash.pk)


def _labelled(pairs: Iterator[tuple[str, str]]) -> list[Line]:
    return top_first(f"{label}: {value}" for label, value in pairs if value)


def _quoted(label: str, text: str) -> list[Line]:
    """Indent all lines but the first, so that none can pass for a fact of ours."""
    if not text.strip():
        return []
    first, *rest = wrapped(f"{label}: {masked(text).strip()}")
    return [Line(first), *(Line(f"  {line}", _REST) for line in rest)]
