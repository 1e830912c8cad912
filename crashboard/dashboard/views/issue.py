"""An issue, shown with one of its crashes."""

from functools import cache, partial
from itertools import chain
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard import crash_selection
from crashboard.dashboard.crash_selection import Selection
from crashboard.dashboard.forms.crash_filter import CrashFilterForm
from crashboard.dashboard.forms.triage import assignees
from crashboard.dashboard.presenters import breakdown, issue_rows, trend_panel
from crashboard.dashboard.presenters.palette import Palette
from crashboard.dashboard.presenters.trend_csv import csv_response
from crashboard.devices.names import DeviceNames
from crashboard.sources.frames import could_show_source, sources_of
from crashboard.stats.os_versions import OsVersion
from crashboard.upstream import filings
from crashboard.upstream.findings.rules import findings_for
from crashboard.upstream.issue_report import build_issue_report
from crashboard.upstream.reports.content import Report, private_title
from ingest.crash import Crash as ParsedCrash
from ingest.crash import FrameStatus
from ingest.index.similar import similar_issues
from ingest.issues import crash_paging
from ingest.issues.refusals import kept_apart_from
from ingest.issues.variants.splitting import split_apart_from
from ingest.models import Crash, Issue, Trace
from ingest.releases.first_seen import first_release
from ingest.releases.order import releases_of
from ingest.uploads.full_report import with_heap_stacks
from symbols.models import Build

#: A larger upload, such as an archive of many crashes, would hold the page up.
MAX_UPLOAD_READ = 500_000


def current_issue(pk: int) -> Issue:
    """Return the issue that holds this one's crashes now."""
    issues = Issue.objects.visible().select_related("project", "assignee")
    issue = get_object_or_404(issues, pk=pk).survivor()
    # One that was just split off has traces, and gets its counts from a change.
    if not issue.count and not issue.signatures.exists():
        raise Http404
    return issue


@require_safe
@never_cache
@requires(Scope.READ)
def issue_page(request: HttpRequest, pk: int) -> HttpResponse:
    issue = current_issue(pk)
    if issue.pk != pk:
        return redirect(reverse("issue", args=[issue.pk], query=request.GET))
    selection = crash_selection.of_issue(issue, request.GET)
    crash, unmatched = crash_paging.latest(selection.crashes), None
    if not crash and (selection.filters or selection.error):
        unmatched, selection = selection, Selection(issue.crashes.all())
        crash = crash_paging.latest(selection.crashes)
    return _page(request, issue, crash, selection, unmatched)


@require_safe
@never_cache
@requires(Scope.READ)
def crash_page(request: HttpRequest, pk: int) -> HttpResponse:
    crash = get_object_or_404(Crash.objects.visible().with_stacks(), pk=pk)
    issue = current_issue(crash.signature.issue_id)
    selection = crash_selection.of_issue(issue, request.GET)
    if selection.error:
        return _page(request, issue, crash, Selection(issue.crashes.all()), unmatched=selection)
    return _page(request, issue, crash, selection)


@require_safe
@requires(Scope.READ)
def trend_csv(request: HttpRequest, pk: int) -> HttpResponse:
    issue = current_issue(pk)
    panel = trend_panel.for_issue(
        request.GET.dict(), issue, Palette([]), releases_of(issue.project)
    )
    return csv_response(panel.chart.trend, f"{issue.short_id.lower()}-trend")


def _page(
    request: HttpRequest,
    issue: Issue,
    crash: Crash | None,
    selection: Selection,
    unmatched: Selection | None = None,
) -> HttpResponse:
    """`unmatched` is a filter that was asked for, and that no crash meets."""
    shares = breakdown.for_issue(issue)
    row = issue_rows.with_badges([issue])[0]
    releases = releases_of(issue.project)
    names = selection.device_names or DeviceNames(issue.project_id)
    names.expect([*shares.devices, crash.environment.device if crash else None])
    # The shown crash is often also the one that is reported upstream.
    read = cache(partial(with_heap_stacks, max_upload_bytes=MAX_UPLOAD_READ))
    context = {
        "project": issue.project,
        "issue": issue,
        "row": row,
        "selection": selection,
        "unmatched": unmatched,
        "breakdown": shares,
        "trend": trend_panel.for_issue(request.GET.dict(), issue, shares.palette, releases),
        "releases": releases,
        "first_release": first_release(issue, releases),
        "issue_report": build_issue_report(issue, names, read),
        "device_names": names,
        "past_fix": filings.past_fix(issue) if row.past_fix else [],
        "assignees": assignees(),
    }
    if trace := crash.trace if crash else issue.trace:
        context |= _stack(issue, trace, read(crash) if crash else trace.resolved, names)
    if crash:
        context |= _occurrence(row, crash, selection, shares.palette)
        context["step_query"] = _step_query(request, keeps_filter=not unmatched)
    return render(request, "dashboard/issue.html", context)


@require_safe
@requires(Scope.READ)
def similar(request: HttpRequest, pk: int) -> HttpResponse:
    """A fragment that loads after the page, because it reads other issues' stacks."""
    issue = current_issue(pk)
    context = {
        "issue": issue,
        "similar": similar_issues(issue),
        "split_ids": split_apart_from(issue),
        "kept_apart_ids": kept_apart_from(issue.pk),
    }
    return render(request, "dashboard/issue/similar.html", context)


def _stack(issue: Issue, trace: Trace, report: ParsedCrash, names: DeviceNames) -> dict[str, Any]:
    title = private_title(report, issue.project.rules)
    text = Report(report, title, issue.count, device_name=names.name(report.device or ""))
    sources = sources_of(report, issue.project)
    return {
        "trace": trace,
        "report": report,
        "findings": findings_for(report),
        "markdown": text.document(),
        "sources": sources,
        "lacks_source": not sources and could_show_source(report, issue.project),
        "decisions": trace.decisions,
        "build_choices": _build_choices(trace, report),
        "lacks_builds": any(
            frame.status is FrameStatus.MISSING_BUILD or frame.needs_debug_file
            for frame in (*report.frames, *report.exception_frames)
        ),
    }


def _occurrence(
    row: issue_rows.Row, crash: Crash, selection: Selection, palette: Palette
) -> dict[str, Any]:
    os_version = OsVersion.of(crash.environment)
    crashes = selection.crashes.only("issue")
    return {
        "crash": crash,
        "os_version": os_version,
        "os_version_css": palette.css(os_version),
        "should_be_fixed": row.should_be_fixed(os_version),
        "older": crash_paging.older(crashes, crash).first(),
        "newer": crash_paging.newer(crashes, crash).first(),
    }


def _step_query(request: HttpRequest, *, keeps_filter: bool) -> str:
    """Return what Older and Newer carry along: the chart's controls, and the filter."""
    params = request.GET.copy()
    for name in () if keeps_filter else CrashFilterForm.base_fields:
        params.pop(name, None)
    return f"?{params.urlencode()}" if params else ""


def _build_choices(trace: Trace, report: ParsedCrash) -> list[tuple[str, str, list[Build]]]:
    """List each module that several builds fit, with the id that was chosen and the builds."""
    fitting = {
        frame.module: frame.candidates
        for frame in report.frames
        if frame.module and (len(frame.candidates) > 1 or frame.module in trace.chosen)
    }
    fitting_ids = set(chain.from_iterable(fitting.values()))
    builds = Build.objects.filter(build_id__in=fitting_ids).prefetch_related("versions")
    choices = []
    for module, build_ids in fitting.items():
        candidates = [build for build in builds if build.build_id in build_ids]
        choices.append((module, trace.chosen.get(module, ""), candidates))
    return choices
