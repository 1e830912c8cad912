"""An issue's crashes, and what can be done to one of them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard import crash_selection
from crashboard.dashboard.forms.crashes import CorrectionForm
from crashboard.dashboard.presenters.thread_pages import thread_page
from crashboard.dashboard.views.shortcuts import current_issue
from crashboard.display.log_rows import log_rows
from crashboard.sources.frames import links_of
from ingest.issues import triage
from ingest.issues.corrections import choose_build, correct_crash
from ingest.maintenance.delete import delete_crash
from ingest.models import Crash, Issue
from ingest.uploads.full_report import full_report, read_log


@require_safe
@requires(Scope.READ)
def crash_list(request: HttpRequest, pk: int) -> HttpResponse:
    issue = current_issue(pk)
    table = crash_selection.table(issue.project, crash_selection.of_issue(issue, request.GET))
    context = {"project": issue.project, "issue": issue}
    return render(request, "dashboard/crash_list.html", context | table)


@require_safe
@requires(Scope.READ)
def threads(request: HttpRequest, pk: int) -> HttpResponse:
    """Registers and other threads: a fragment that loads on demand, as it reads the upload."""
    crash = get_object_or_404(Crash.objects.visible().with_stacks(), pk=pk)
    report = full_report(crash)
    stacks = [*report.heap_stacks, *report.threads] if report else []
    start = request.GET.get("start", "")
    page = thread_page(stacks, int(start) if start.isdecimal() and len(start) < 10 else 0)
    links = links_of([thread.frames for thread in page.threads], crash.project)
    context = {"report": report, "page": page, "sources": links}
    return render(request, "dashboard/issue/threads.html", context)


@require_safe
@requires(Scope.READ)
def log(request: HttpRequest, pk: int) -> HttpResponse:
    """The log before the crash: a fragment that loads on demand, as it reads the upload."""
    crash = get_object_or_404(Crash.objects.visible(), pk=pk)
    lines = read_log(crash)
    context = {
        "rows": log_rows(lines, crash.occurred_at),
        "has_other_threads": any(line.in_crashed_thread is False for line in lines),
    }
    return render(request, "dashboard/issue/log.html", context)


@require_http_methods(["GET", "POST"])
@requires(Scope.WRITE)
def correct(request: HttpRequest, pk: int) -> HttpResponse:
    crash = get_object_or_404(Crash.objects.visible().with_stacks(), pk=pk)
    initial = CorrectionForm.initial_for(crash)
    form = CorrectionForm(request.POST or None, initial=initial, project=crash.project)
    if form.is_valid():
        try:
            if form.corrections:
                correct_crash(crash, form.corrections)
                messages.success(request, "The crash and its counts are updated.")
            return redirect(reverse("crash", args=[pk], query=request.GET))
        except triage.TriageError as error:
            form.add_error(None, str(error))
    context = {"project": crash.project, "issue": crash.issue, "crash": crash, "form": form}
    return render(request, "dashboard/correct.html", context)


@require_POST
@requires(Scope.WRITE)
def set_build(request: HttpRequest, pk: int) -> HttpResponse:
    crash = get_object_or_404(Crash.objects.visible().with_stacks(), pk=pk)
    module, build_id = request.POST.get("module", ""), request.POST.get("build", "")
    try:
        choose_build(crash.trace, module, build_id)
        messages.success(request, "Saved. Every crash with this stack is being resolved again.")
    except triage.TriageError as error:
        messages.error(request, str(error))
    return redirect("crash", pk)


@require_POST
@requires(Scope.ADMIN)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    crash = get_object_or_404(Crash.objects.visible().select_related("project"), pk=pk)
    delete_crash(crash)
    messages.success(request, "Deleted the crash.")
    if Issue.objects.filter(pk=crash.issue_id).exists():
        return redirect("issue", crash.issue_id)
    return redirect("issues", crash.project.slug)
