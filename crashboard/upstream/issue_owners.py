"""A stored issue's owners and upstream report. Pages, the API and digests share these."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from crashboard.upstream import owners
from crashboard.upstream.findings.rules import Finding
from crashboard.upstream.models import Library, OwnTracker
from crashboard.upstream.owners import Owner
from crashboard.upstream.reports import links
from crashboard.upstream.reports.content import Report
from crashboard.upstream.reports.links import Target
from ingest.crash import Addressing, Crash
from ingest.issues import queries
from ingest.models import Issue, IssueOs, Trace


@dataclass(frozen=True, slots=True)
class Answer:
    title: str
    #: Markdown: all that any of the links carries.
    report: str
    filename: str
    findings: list[Finding]
    #: Best first.
    targets: list[Target]


def owners_of(issue: Issue) -> list[Owner]:
    return _chains([issue]).get(issue.pk, [])


def first_owners(issues: Iterable[Issue]) -> dict[int, Owner]:
    """Return each issue's first owner by the issue's id, in four queries."""
    return {pk: chain[0] for pk, chain in _chains(list(issues)).items()}


def answer(issue: Issue) -> Answer:
    os_versions = issue.systems.filter(count__gt=0).order_by("-count", "os_name", "os_version")
    devices = issue.facets.filter(key="device", count__gt=0).order_by("-count", "value")
    report = Report(
        crash=_example(issue),
        issue_title=issue.title,
        count=issue.count,
        os_versions=[(_os_label(os_version), os_version.count) for os_version in os_versions],
        devices=list(devices.values_list("value", "count")),
    )
    return Answer(
        title=report.title,
        report=report.document(),
        filename=f"{issue.short_id.lower()}-report.md",
        findings=report.findings,
        targets=[links.target(owner, report) for owner in owners_of(issue)],
    )


def _chains(issues: Sequence[Issue]) -> dict[int, list[Owner]]:
    project_ids = {issue.project_id for issue in issues}
    traces = Trace.objects.only("packed_resolved").in_bulk(
        [issue.trace_id for issue in issues if issue.trace_id]
    )
    libraries = defaultdict(list)
    for library in Library.objects.filter(project__in=project_ids):
        libraries[library.project_id].append(library.compiled())
    own = {
        row.project_id: row.tracker for row in OwnTracker.objects.filter(project__in=project_ids)
    }
    emulated = queries.only_on_emulators([issue.pk for issue in issues])
    return {
        issue.pk: owners.chain(
            replace(traces[issue.trace_id].resolved, emulator=issue.pk in emulated),
            libraries[issue.project_id],
            own.get(issue.project_id),
        )
        for issue in issues
        if issue.trace_id in traces
    }


def _example(issue: Issue) -> Crash:
    """Return the latest crash with the issue's main stack, or the stack alone after retention."""
    crashes = issue.crashes.filter(trace=issue.trace_id).order_by("-occurred_at", "-pk")
    if crash := crashes.with_stacks().first():
        return crash.report
    return issue.trace.resolved if issue.trace else Crash("", Addressing.LOADED)


def _os_label(os_version: IssueOs) -> str:
    label = f"{os_version.os_name} {os_version.os_version or '(version unknown)'}".strip()
    return f"{label} beta" if os_version.beta else label
