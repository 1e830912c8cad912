from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.upstream import filings, library_matches
from crashboard.upstream.filing_page_form import FilingPageForm
from crashboard.upstream.forms import LibraryForm, OwnTrackerForm
from crashboard.upstream.issue_owners import library_names, owners_of
from crashboard.upstream.issue_report import build_issue_report
from crashboard.upstream.models import Filing, Library, OwnCode, OwnTracker
from ingest.models import Issue, Project

#: What a link from unidentified code fills in on the form for a new library.
SUGGESTED_FIELDS = ("name", "symbols", "modules")


@dataclass(frozen=True, slots=True)
class Link:
    """An outside link, decoded so that people see what following it would send."""

    label: str
    address: str
    fields: list[tuple[str, str]]

    @classmethod
    def decode(cls, label: str, url: str) -> "Link":
        return cls(label, url.partition("?")[0], parse_qsl(urlsplit(url).query))


@require_safe
@requires(Scope.READ)
def issue_upstream(request: HttpRequest, pk: int) -> HttpResponse:
    issue = get_survivor(pk)
    if issue.pk != pk:
        return redirect("issue-upstream", issue.pk)
    issue_report = build_issue_report(issue)
    owners = []
    for target in issue_report.targets:
        urls = {"Searching": target.search_url, "Filing": target.url}
        owners.append((target, [Link.decode(label, url) for label, url in urls.items() if url]))
    context = {
        "project": issue.project,
        "issue": issue,
        "issue_report": issue_report,
        "report_lines": issue_report.report.splitlines(keepends=True),
        "owners": owners,
        "past_fixes": filings.past_fix(issue),
        "form": FilingPageForm(None, instance=Filing(issue=issue), libraries=library_names(issue)),
    }
    return render(request, "upstream/issue.html", context)


@require_safe
@requires(Scope.READ)
def download_report(request: HttpRequest, pk: int) -> HttpResponse:
    issue_report = build_issue_report(get_survivor(pk))
    headers = {"Content-Disposition": content_disposition_header(True, issue_report.filename)}
    return HttpResponse(issue_report.report, "text/markdown; charset=utf-8", headers=headers)


@requires(Scope.ADMIN)
def project_trackers(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    tracker = OwnTracker.objects.filter(project=project).first() or OwnTracker(project=project)
    form = OwnTrackerForm(request.POST or None, instance=tracker)
    if form.is_valid():
        form.save()
        messages.success(request, "Saved the project's own tracker.")
        return redirect("project-trackers", slug)
    return render(request, "upstream/trackers.html", {"project": project, "form": form})


@require_POST
@requires(Scope.ADMIN)
def remove_own_tracker(request: HttpRequest, slug: str) -> HttpResponse:
    get_object_or_404(OwnTracker, project__slug=slug).delete()
    messages.success(request, "Removed the project's own tracker.")
    return redirect("project-trackers", slug)


@requires(Scope.ADMIN)
def edit_library(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    library = get_object_or_404(project.libraries, pk=pk) if pk else Library(project=project)
    suggested = {name: request.GET[name] for name in SUGGESTED_FIELDS if name in request.GET}
    form = LibraryForm(request.POST or None, instance=library, initial=None if pk else suggested)
    if form.is_valid():
        form.save()
        messages.success(request, f"Saved {library.name}.")
        is_as_suggested = suggested and set(form.changed_data).isdisjoint(SUGGESTED_FIELDS)
        if not is_as_suggested and (warning := library_matches.warning_for(library)):
            messages.warning(request, warning)
        return redirect("project-trackers", slug)
    return render(request, "upstream/library.html", {"project": project, "form": form})


@require_POST
@requires(Scope.ADMIN)
def remove_library(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    library = get_object_or_404(Library, project__slug=slug, pk=pk)
    library.delete()
    messages.success(request, f"Removed {library.name}.")
    return redirect("project-trackers", slug)


@require_POST
@requires(Scope.ADMIN)
def record_own_code(request: HttpRequest, pk: int) -> HttpResponse:
    issue = get_survivor(pk)
    name = request.POST.get("name", "")
    if any(owner.unit and owner.unit.name == name for owner in owners_of(issue)):
        OwnCode.objects.get_or_create(project=issue.project, name=name)
        messages.success(request, f"{name} now counts as your app. Undo it in Settings, Trackers.")
    else:
        messages.warning(request, "That code is no longer unidentified in this issue.")
    return redirect("issue", issue.pk)


@require_POST
@requires(Scope.ADMIN)
def remove_own_code(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    code = get_object_or_404(OwnCode, project__slug=slug, pk=pk)
    code.delete()
    messages.success(request, f"{code.name} is no longer recorded as your app.")
    return redirect("project-trackers", slug)


def get_survivor(pk: int) -> Issue:
    return get_object_or_404(Issue.objects.visible().select_related("project"), pk=pk).survivor()
