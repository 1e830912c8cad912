"""An issue, shown with one of its crashes."""

from functools import cache, partial
from typing import Any

from django.http import HttpRequest, HttpResponse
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
from crashboard.dashboard.presenters import breakdown, crash_panel, issue_rows, trend_panel
from crashboard.dashboard.presenters.palette import Palette
from crashboard.dashboard.presenters.trend_csv import csv_response
from crashboard.dashboard.views.shortcuts import current_issue
from crashboard.devices.names import DeviceNames
from crashboard.upstream import filings
from crashboard.upstream.issue_report import build_issue_report
from ingest.index.similar import similar_issues
from ingest.issues import crash_paging
from ingest.issues.refusals import kept_apart_from
from ingest.issues.variants.splitting import split_apart_from
from ingest.models import Crash, Issue
from ingest.releases.first_seen import first_release
from ingest.releases.order import releases_of
from ingest.uploads.full_report import with_heap_stacks

#: A larger upload, such as an archive of many crashes, would hold the page up.
MAX_UPLOAD_READ = 500_000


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
        **_over_time(request, issue, shares.palette),
        "issue_report": build_issue_report(issue, names, read),
        "device_names": names,
        "past_fix": filings.past_fix(issue) if row.past_fix else [],
        "assignees": assignees(),
    }
    if crash:
        context |= crash_panel.stack_context(issue, crash.trace, read(crash), names)
        context |= crash_panel.occurrence_context(row, crash, selection.crashes, shares.palette)
        context["step_query"] = _step_query(request, keeps_filter=not unmatched)
    elif issue.trace:
        context |= crash_panel.stack_context(issue, issue.trace, issue.trace.resolved, names)
    return render(request, "dashboard/issue.html", context)


def _over_time(request: HttpRequest, issue: Issue, palette: Palette) -> dict[str, Any]:
    releases = releases_of(issue.project)
    return {
        "trend": trend_panel.for_issue(request.GET.dict(), issue, palette, releases),
        "releases": releases,
        "first_release": first_release(issue, releases),
    }


def _step_query(request: HttpRequest, *, keeps_filter: bool) -> str:
    """Return what Older and Newer carry along: the chart's controls, and the filter."""
    params = request.GET.copy()
    if not keeps_filter:
        for name in CrashFilterForm.base_fields:
            params.pop(name, None)
    return f"?{params.urlencode()}" if params else ""
