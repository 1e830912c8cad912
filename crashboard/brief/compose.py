"""Choosing a brief's crash, and putting its sections in order."""

from dataclasses import replace
from functools import cache

from django.db.models import QuerySet

from crashboard.brief import crash_sections, issue_sections, release_sections, stack_sections
from crashboard.brief.document import render
from crashboard.brief.masking import title_of
from crashboard.sources.frames import add_heap_lines, sources_of
from crashboard.stats.issue_facets import facets_of
from crashboard.web.links import absolute
from ingest.compression import UnreadableError
from ingest.crash import Addressing, Kind
from ingest.crash import Crash as ParsedCrash
from ingest.formats.android.anr.locks import lock_holders
from ingest.issues import crash_paging
from ingest.models import Crash, Issue
from ingest.releases.order import releases_of
from ingest.uploads.full_report import (
    ReadAgain,
    full_report,
    read_again,
    with_heap_stacks,
    with_note,
)


def crashes_to_show(issue: Issue) -> QuerySet[Crash]:
    """Return those that a brief may be asked for. `Crash.issue` would lag behind a merge."""
    return Crash.objects.with_stacks().filter(trace__signature__issue=issue)


def brief_of(issue: Issue, crash: Crash | None = None) -> str:
    """Write about a surviving issue and one of its crashes: by default the latest, as its page."""
    crash = crash or crash_paging.latest(issue.crashes.all())
    trace = crash.trace if crash else issue.trace
    read = cache(read_again)
    report = _report_of(crash, read) if crash else _stack_alone(issue)
    project = issue.project
    sources = sources_of(report, project)
    add_heap_lines(sources, report, project)
    releases = releases_of(project)
    facets = facets_of(issue)
    sections = [
        issue_sections.summary(issue, releases),
        crash_sections.facts(report, crash, project),
        crash_sections.findings(report),
        release_sections.builds(report, project),
        stack_sections.thrown(report, project.rules, sources),
        stack_sections.crashed(report, trace.decisions if trace else [], sources),
        stack_sections.related(report, sources),
        crash_sections.log(crash, read),
        release_sections.releases(issue, releases, report),
        issue_sections.variants(issue, trace),
        issue_sections.standing_out(issue, facets),
        issue_sections.shares(issue, facets),
        issue_sections.joins(issue),
        issue_sections.upstream(issue),
        issue_sections.comments(issue),
    ]
    return render(f"{issue.short_id} {title_of(issue)}", absolute("issue", issue.pk), sections)


def _report_of(crash: Crash, read: ReadAgain) -> ParsedCrash:
    """Add the stacks that explain it: those of its memory, or of a lock's holder."""
    report = with_heap_stacks(crash, read=read)
    if not (report.kind is Kind.HANG and report.causes):
        return report
    try:
        whole = full_report(crash, read)
    except UnreadableError as error:
        return with_note(report, f"The other threads are left out. {error}")
    return replace(report, threads=lock_holders(whole)) if whole else report


def _stack_alone(issue: Issue) -> ParsedCrash:
    return issue.trace.resolved if issue.trace else ParsedCrash("", Addressing.LOADED)
