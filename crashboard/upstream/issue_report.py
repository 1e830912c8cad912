"""A stored issue's upstream report, with a link for each of its owners."""

from collections.abc import Callable
from dataclasses import dataclass

from crashboard.devices.names import DeviceNames
from crashboard.upstream.findings.evidence import Finding
from crashboard.upstream.issue_owners import owners_of
from crashboard.upstream.reports import links
from crashboard.upstream.reports.content import MAX_ROWS, Counts, Report, private_title
from crashboard.upstream.reports.links import Target
from ingest.counts.os_versions import CountedOs, crashes_by_os
from ingest.crash import Addressing, Crash
from ingest.formats.fields.os_versions import with_beta
from ingest.models import Crash as StoredCrash
from ingest.models import Issue
from ingest.uploads.full_report import with_heap_stacks

ReadCrash = Callable[[StoredCrash], Crash]


@dataclass(frozen=True, slots=True)
class IssueReport:
    title: str
    #: Markdown: all that any of the links carries.
    report: str
    filename: str
    findings: list[Finding]
    #: Best first.
    targets: list[Target]


def build_issue_report(
    issue: Issue, names: DeviceNames | None = None, read: ReadCrash = with_heap_stacks
) -> IssueReport:
    """With `names` and `read`, a page shares its look-ups of devices and uploads."""
    counts = crashes_by_os([issue.pk])[issue.pk]
    os_versions = [(_os_label(os), count) for os, count in counts.items()]
    crash = _example(issue, read)
    names = names or DeviceNames(issue.project_id)
    names.expect([crash.device])
    report = Report(
        crash=crash,
        issue_title=private_title(crash, issue.project.rules) if issue.trace_id else issue.title,
        count=issue.count,
        os_versions=sorted(os_versions, key=lambda row: (-row[1], row[0])),
        devices=_devices(issue, names),
        device_name=names.name(crash.device or ""),
    )
    return IssueReport(
        title=report.title,
        report=report.document(),
        filename=f"{issue.short_id.lower()}-report.md",
        findings=report.findings,
        targets=[links.target(owner, report) for owner in owners_of(issue)],
    )


def _devices(issue: Issue, names: DeviceNames) -> Counts:
    """Count crashes by device. Only those that a report lists get their names."""
    rows = issue.facets.filter(key="device", count__gt=0).order_by("-count", "value")
    counts = list(rows.values_list("value", "count"))
    listed, rest = counts[:MAX_ROWS], counts[MAX_ROWS:]
    names.expect(device for device, _ in listed)
    return [(names.label(device), count) for device, count in listed] + rest


def _example(issue: Issue, read: ReadCrash) -> Crash:
    """Return the latest crash with the issue's main stack, or the stack alone after retention."""
    crashes = issue.crashes.filter(trace=issue.trace_id).order_by("-occurred_at", "-pk")
    if crash := crashes.with_stacks().first():
        return read(crash)
    return issue.trace.resolved if issue.trace else Crash("", Addressing.LOADED)


def _os_label(os: CountedOs) -> str:
    label = f"{os.name} {os.version or '(version unknown)'}".strip()
    return with_beta(label, os.beta, os.beta_number)
