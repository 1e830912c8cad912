"""A stored issue's owners, report and filings. Pages, the API and digests share these."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from django.db import transaction

from crashboard.upstream import owners
from crashboard.upstream.findings.rules import Finding
from crashboard.upstream.forms import FilingForm
from crashboard.upstream.models import Filing, Library, OwnTracker
from crashboard.upstream.owners import Owner
from crashboard.upstream.reports import links
from crashboard.upstream.reports.content import Report
from crashboard.upstream.reports.links import Target
from ingest.crash import Addressing, Crash
from ingest.issues import queries, triage
from ingest.models import Activity, Issue, IssueOs, Trace
from ingest.versions import version_key


@dataclass(frozen=True, slots=True)
class Answer:
    title: str
    #: Markdown: all that any of the links carries.
    report: str
    filename: str
    findings: list[Finding]
    #: Best first.
    targets: list[Target]


@dataclass(frozen=True, slots=True)
class PastFix:
    filing: Filing
    #: The OS versions that crash although they should have the fix, oldest first.
    systems: list[IssueOs]


def owners_of(issue: Issue) -> list[Owner]:
    return _chains([issue]).get(issue.pk, [])


def first_owners(issues: Iterable[Issue]) -> dict[int, Owner]:
    """Return each issue's first owner by the issue's id, in four queries."""
    return {pk: chain[0] for pk, chain in _chains(list(issues)).items()}


def answer(issue: Issue) -> Answer:
    systems = issue.systems.filter(count__gt=0).order_by("-count", "os_name", "os_version")
    devices = issue.facets.filter(key="device", count__gt=0).order_by("-count", "value")
    report = Report(
        crash=_example(issue),
        issue_title=issue.title,
        count=issue.count,
        systems=[(_os_label(system), system.count) for system in systems],
        devices=list(devices.values_list("value", "count")),
    )
    return Answer(
        title=report.title,
        report=report.document(),
        filename=f"{issue.short_id.lower()}-report.md",
        findings=report.findings,
        targets=[links.target(owner, report) for owner in owners_of(issue)],
    )


def past_fix(issue: Issue) -> list[PastFix]:
    """Return the filings whose "fixed in" the issue's crashes contradict."""
    return _past_fixes([issue.pk])


def past_fix_ids(issues: Iterable[Issue]) -> set[int]:
    return {found.filing.issue_id for found in _past_fixes([issue.pk for issue in issues])}


@transaction.atomic
def save_filing(form: FilingForm, actor: triage.Actor) -> Filing:
    """Save a valid form, and note what changed in the issue's history."""
    changed = {"reference"} if form.instance.pk is None else set(form.changed_data)
    filing = form.save()
    if changed & {"reference", "state"}:
        _log(filing, filing.state, actor)
    elif changed == {"workaround"}:
        _log(filing, "workaround changed", actor)
    elif changed:
        _log(
            filing, f"fixed in {filing.fixed_in}" if filing.fixed_in else "no fixed version", actor
        )
    return filing


@transaction.atomic
def remove_filing(filing: Filing, actor: triage.Actor) -> None:
    filing.delete()
    _log(filing, "removed", actor)


def carry_over(source: Issue, target: Issue, **_: object) -> None:
    """Copy filings on a regroup. The source keeps its own: it lives on, or may be unmerged."""
    copies = list(source.filings.exclude(reference__in=target.filings.values("reference")))
    for filing in copies:
        filing.pk, filing.issue = None, target
    Filing.objects.bulk_create(copies, ignore_conflicts=True)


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


def _os_label(system: IssueOs) -> str:
    label = f"{system.os_name} {system.os_version or '(version unknown)'}".strip()
    return f"{label} beta" if system.beta else label


def _past_fixes(issue_ids: Sequence[int]) -> list[PastFix]:
    filings = Filing.objects.filter(issue__in=issue_ids).exclude(fixed_in_version="")
    rows = IssueOs.objects.filter(issue__in=[filing.issue_id for filing in filings], count__gt=0)
    systems = sorted(rows, key=lambda system: version_key(system.os_version))
    found = []
    for filing in filings:
        own = (system for system in systems if system.issue_id == filing.issue_id)
        if late := [s for s in own if filing.covers(s.os_name, s.os_version, s.beta)]:
            found.append(PastFix(filing, late))
    return found


def _log(filing: Filing, change: str, actor: triage.Actor) -> None:
    triage.log(filing.issue, Activity.Kind.FILED, actor, f"{filing.reference} ({change})")
