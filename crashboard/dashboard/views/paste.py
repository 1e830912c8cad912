"""The paste page: preview, save, wait for the worker, land on the issue."""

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
from crashboard.dashboard.presenters import paste_preview
from crashboard.dashboard.presenters.upload_receipts import Receipt, by_issue, receipts
from crashboard.web import body_limits
from crashboard.web.file_forms import takes_files
from ingest.facts import Metadata
from ingest.models import Project, Upload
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

    sources = paste_preview.sources(request)
    refused = []
    for source in sources:
        if reason := paste_preview.refusal(source):
            refused.append((source, reason))
    if form.is_valid() and sources and not refused:
        return _wait_for(request, project, _save(request, project, sources, form.metadata))
    context |= {"is_empty": not sources, "refused": refused, "text": request.POST.get("text", "")}
    template = "paste/problems.html" if HtmxDetails(request) else "paste/page.html"
    return render(request, template, context)


@requires(Scope.UPLOAD)
@require_POST
@takes_files(body_limits.crash_files)
def preview(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    form = DetailsForm(request.POST)
    sources = paste_preview.sources(request) + paste_preview.cut_sources(request)
    previews = paste_preview.preview_sources(
        project, sources, form.metadata if form.is_valid() else {}
    )
    refused_first = sorted(previews, key=lambda each: not each.refusal)
    context = {"project": project, "form": form, "previews": refused_first}
    return render(request, "paste/preview.html", context)


@requires(Scope.READ)
@require_safe
def progress(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    found = _requested_receipts(request, project)
    query = _query([receipt.upload for receipt in found])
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
    match found:
        case [Receipt(issues=[(issue, 1)])]:
            url = reverse("issue", args=[issue.pk])
        case [Receipt(upload=upload)]:
            url = reverse("upload", args=[upload.pk])
        case _:
            url = f"{reverse('paste-summary', args=[slug])}?{query}"
    return HttpResponseClientRedirect(url)


@requires(Scope.READ)
@require_safe
def summary(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    found = _requested_receipts(request, project)
    issues = by_issue(found)
    context = {
        "project": project,
        "receipts": found,
        "issues": issues,
        "crashes": sum(count for _, count in issues),
        "is_pending": any(receipt.is_pending for receipt in found),
    }
    return render(request, "paste/summary.html", context)


def _save(
    request: HttpRequest, project: Project, sources: list[paste_preview.Source], metadata: Metadata
) -> list[Upload]:
    sender = f"user:{signed_in(request).pk}"
    received = [
        receive_upload(project, each.chunks(), name=each.name, metadata=metadata, sender=sender)
        for each in sources
    ]
    if repeats := sum(not created for _, created in received):
        what = "This was" if len(sources) == 1 else f"{repeats} of these had been"
        messages.info(request, f"{what} sent before, so nothing is counted twice.")
    return [upload for upload, _ in received]


def _wait_for(request: HttpRequest, project: Project, uploads: list[Upload]) -> HttpResponse:
    query = _query(uploads)
    if not HtmxDetails(request):
        return redirect(f"{reverse('paste-summary', args=[project.slug])}?{query}")
    context = {"project": project, "query": query, "polls": 0}
    return trigger_client_event(render(request, "paste/progress.html", context), "saved")


def _query(uploads: list[Upload]) -> str:
    return "ids=" + ",".join(upload.pk.hex for upload in uploads)


def _requested_receipts(request: HttpRequest, project: Project) -> list[Receipt]:
    try:
        ids = [UUID(part) for part in request.GET.get("ids", "").split(",")]
    except ValueError:
        raise Http404("The address holds something that is no upload's id.") from None
    uploads = project.uploads.filter(pk__in=ids).defer("compressed").order_by("created_at")
    if not uploads:
        raise Http404("These uploads are not in this project, or were deleted.")
    return receipts(uploads)
