"""The paste page: preview, save, wait for the worker, land on the crash."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event
from django_htmx.middleware import HtmxDetails

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.models import Scope
from crashboard.dashboard.forms.paste import DetailsForm
from crashboard.dashboard.presenters import paste_preview, paste_sources
from crashboard.dashboard.presenters.paste_sources import Source
from crashboard.dashboard.presenters.upload_receipts import (
    Receipt,
    add_files,
    by_issue,
    count_new,
    receipts,
)
from crashboard.devices.names import DeviceNames
from crashboard.upstream.issue_owners import of_projects
from crashboard.web import body_limits
from crashboard.web.file_forms import takes_files
from ingest.issues.crash_paging import NEWEST_FIRST
from ingest.issues.matches.queries import best_suggestions
from ingest.models import Project
from ingest.uploads.receive import receive_upload

#: Polls after which the page says that the worker is slow, and asks less often.
SLOW_AFTER_POLLS = 15


@requires(Scope.UPLOAD)
@takes_files(body_limits.crash_files)
def paste(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    form = DetailsForm(request.POST if request.method == "POST" else None)
    context = {
        "project": project,
        "form": form,
        "max_bytes": settings.CRASHBOARD_MAX_UPLOAD_BYTES,
        "max_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES - 1,  # the text is one too
        "preview_bytes": paste_preview.PREVIEW_BYTES,
    }
    if not form.is_bound:
        return render(request, "paste/page.html", context)

    sources = paste_sources.sources(request)
    refused = []
    for source in sources:
        if reason := paste_sources.refusal(source):
            refused.append((source, reason))
    if form.has_version_without_os:
        form.check_os_version(_batch(request, project, sources, form).crashes)
    if project.is_demo and "into_demo" not in request.POST:
        form.add_error(
            None, "This project is the demo. Save to another one, or tick the box above."
        )
    if form.is_valid() and sources and not refused:
        return _wait_for(request, project, _save(request, project, sources, form))
    context |= {"is_empty": not sources, "refused": refused, "text": request.POST.get("text", "")}
    template = "paste/problems.html" if HtmxDetails(request) else "paste/page.html"
    return render(request, template, context)


@requires(Scope.UPLOAD)
@require_POST
@takes_files(body_limits.crash_files)
def preview(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    form = DetailsForm(request.POST)
    sources = paste_sources.sources(request) + paste_sources.cut_sources(request)
    batch = _batch(request, project, sources, form)
    form.check_os_version(batch.crashes)
    previews = batch.preview()
    context = {
        "project": project,
        "form": form,
        "previews": previews,
        "project_owners": of_projects([project.pk])[project.pk],
        "frame_sources": paste_preview.frame_sources(previews, project),
        "device_names": DeviceNames(project.pk, paste_preview.devices(previews)),
        "total": paste_preview.total(previews),
        "unread": sum(not each.found for each in previews),
        "is_refused": bool(form.errors) or any(each.refusal for each in previews),
    }
    return render(request, "paste/preview.html", context)


@requires(Scope.READ)
@require_safe
def progress(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    found = _requested_receipts(request, project)
    query = _query({receipt.upload.pk: receipt.was_resent for receipt in found})
    if any(receipt.is_pending for receipt in found):
        polls = request.GET.get("polls", "")
        count = int(polls) + 1 if polls.isdecimal() and len(polls) < 4 else SLOW_AFTER_POLLS
        context = {
            "project": project,
            "query": query,
            "polls": count,
            "slow": count >= SLOW_AFTER_POLLS,
        }
        return render(request, "paste/progress.html", context)
    if len(found) > 1:
        return HttpResponseClientRedirect(f"{reverse('paste-summary', args=[slug])}?{query}")
    return HttpResponseClientRedirect(_page_of(request, found[0]))


@requires(Scope.READ)
@require_safe
def summary(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    found = _requested_receipts(request, project)
    add_files(found)
    issues = by_issue(found)
    crashes = sum(row.crashes for row in issues)
    suggestions = best_suggestions([row.issue for row in issues])
    context = {
        "project": project,
        "receipts": found,
        "issues": [(row, suggestions.get(row.issue.pk)) for row in issues],
        "suggested": len(suggestions),
        "crashes": crashes,
        "repeats": crashes - count_new(found),
        "is_pending": any(receipt.is_pending for receipt in found),
    }
    return render(request, "paste/summary.html", context)


def _sender(request: HttpRequest) -> str:
    return f"user:{signed_in(request).pk}"


def _batch(
    request: HttpRequest, project: Project, sources: list[Source], form: DetailsForm
) -> paste_preview.Batch:
    return paste_preview.Batch(
        project, sources, _sender(request), lambda source: form.metadata_of(source.id)
    )


def _save(
    request: HttpRequest, project: Project, sources: list[Source], form: DetailsForm
) -> dict[UUID, bool]:
    """Return the id of each upload, and whether it had been sent before."""
    was_resent: dict[UUID, bool] = {}
    # Only a chosen version can reach from one source to another, so only then are they read.
    batch = _batch(request, project, sources, form) if form.cleaned_data["confirmed_os"] else None
    for source in sources:
        upload, is_new = receive_upload(
            project,
            source.chunks(),
            name=source.name,
            metadata=batch.metadata_of(source) if batch else form.metadata_of(source.id),
            sender=_sender(request),
        )
        was_resent.setdefault(upload.pk, not is_new)
    return was_resent


def _wait_for(request: HttpRequest, project: Project, was_resent: dict[UUID, bool]) -> HttpResponse:
    query = _query(was_resent)
    if not HtmxDetails(request):
        return redirect(f"{reverse('paste-summary', args=[project.slug])}?{query}")
    context = {"project": project, "query": query, "polls": 0}
    return trigger_client_event(render(request, "paste/progress.html", context), "saved")


def _page_of(request: HttpRequest, receipt: Receipt) -> str:
    """Return where a single upload leads: to its crash, unless there is more to tell."""
    if receipt.was_resent or (receipt.crashes and not receipt.new_ids):
        messages.info(request, "This was sent before, so nothing is counted twice.")
    add_files([receipt])
    if receipt.crashes != 1 or len(receipt.files) > 1:
        return reverse("upload", args=[receipt.upload.pk])
    issue, _, crash_id = receipt.issues[0]
    latest = issue.crashes.order_by(*NEWEST_FIRST).values_list("pk", flat=True).first()
    if crash_id == latest:  # The issue's own page shows that one.
        return reverse("issue", args=[issue.pk])
    return reverse("crash", args=[crash_id])


def _query(was_resent: dict[UUID, bool]) -> str:
    """`resent` has a digit for each id."""
    query = "ids=" + ",".join(upload_id.hex for upload_id in was_resent)
    if any(was_resent.values()):
        query += "&resent=" + "".join("1" if flag else "0" for flag in was_resent.values())
    return query


def _requested_receipts(request: HttpRequest, project: Project) -> list[Receipt]:
    try:
        ids = [UUID(part) for part in request.GET.get("ids", "").split(",")]
    except ValueError:
        raise Http404("The address holds something that is no upload's id.") from None
    uploads = project.uploads.filter(pk__in=ids).defer("compressed").order_by("created_at")
    if not uploads:
        raise Http404("These uploads are not in this project, or were deleted.")
    flags = dict(zip(ids, request.GET.get("resent", ""), strict=False))
    found = receipts(uploads)
    for receipt in found:
        receipt.was_resent = flags.get(receipt.upload.pk) == "1"
    return found
