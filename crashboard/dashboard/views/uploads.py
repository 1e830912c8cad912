import io
from collections.abc import Iterable
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.models import Scope, Token, User
from crashboard.dashboard.presenters.upload_receipts import STATES, add_files, receipts
from crashboard.devices.names import DeviceNames
from crashboard.web.downloads import attachment
from ingest.compression import UnreadableError
from ingest.issues.matches.queries import matches_of
from ingest.models import Crash, Project, Upload
from ingest.models.crashes import BULK_MARK
from ingest.uploads import dumps
from symbols.base import jobs

PER_PAGE = 50
EXCERPT_BYTES = 4096


@requires(Scope.READ)
@require_safe
def index(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    uploads = project.uploads.defer("compressed").order_by("-created_at")
    status = request.GET.get("status")
    if status in STATES:
        uploads = uploads.filter(status=status)
    page = Paginator(uploads, PER_PAGE).get_page(request.GET.get("page"))
    found = receipts(page)
    context = {
        "project": project,
        "page": page,
        "receipts": found,
        "is_pending": any(receipt.is_pending for receipt in found),
        "states": STATES,
        "status": status if status in STATES else None,
    }
    return render(request, "uploads/list.html", context)


@requires(Scope.READ)
@require_safe
def detail(request: HttpRequest, pk: UUID) -> HttpResponse:
    upload = get_object_or_404(_visible().select_related("project"), pk=pk)
    crashes = upload.all_crashes().prefetch_related(None).select_related("issue__project")
    crashes = crashes.defer("trace__packed_resolved", "trace__search_text")
    page = Paginator(crashes, PER_PAGE).get_page(request.GET.get("page"))
    matches = matches_of(list(page))
    (receipt,) = receipts([upload])
    add_files([receipt])
    context = {
        "project": upload.project,
        "upload": upload,
        "receipt": receipt,
        "tags": [f"{key}:{value}" for key, value in upload.metadata.get("tags", {}).items()],
        "page": page,
        "rows": [(crash, matches.get(crash)) for crash in page],
        "device_names": _device_names(upload, page),
        "sender": _sender(upload),
        **_original(request, upload),
        "is_cut": upload.size > EXCERPT_BYTES,
    }
    return render(request, "uploads/detail.html", context)


@requires(Scope.READ)
@require_safe
def original(request: HttpRequest, pk: UUID) -> FileResponse:
    upload = get_object_or_404(_visible(), pk=pk)
    if _is_withheld(request, upload):
        raise PermissionDenied(dumps.ADMINS_ONLY)
    data = upload.data
    suffix = "dmp" if data.startswith(dumps.MAGIC) else "txt"
    return attachment(io.BytesIO(data), upload.name or f"upload-{pk.hex[:8]}.{suffix}")


@requires(Scope.ADMIN)
@require_safe
def minidump(request: HttpRequest, pk: UUID) -> FileResponse:
    dump = dumps.attached_minidump(get_object_or_404(_visible(), pk=pk))
    if not dump:
        raise Http404("This upload is no envelope with a minidump.")
    return attachment(io.BytesIO(dump), f"upload-{pk.hex[:8]}.dmp")


@requires(Scope.UPLOAD)
@require_POST
def retry(request: HttpRequest, pk: UUID) -> HttpResponse:
    if not jobs.requeue(Upload.objects.filter(pk=pk, status=Upload.Status.FAILED)):
        messages.info(request, "Only an upload that failed can be tried again.")
    return redirect("upload", pk)


@requires(Scope.ADMIN)
@require_POST
def delete(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Delete an upload that gave no crash. The others go with their last crash."""
    upload = get_object_or_404(_visible().defer("compressed"), pk=pk)
    with Project.locked(upload.project_id):
        is_deletable = upload.status != Upload.Status.PENDING and not upload.all_crashes().exists()
        if is_deletable:
            Upload.objects.filter(pk=pk).only("pk").delete()
    if not is_deletable:
        messages.error(request, "This upload is deleted along with its last crash.")
        return redirect("upload", pk)
    messages.success(request, "The upload is deleted.")
    return redirect("uploads", upload.project.slug)


def _device_names(upload: Upload, crashes: Iterable[Crash]) -> DeviceNames:
    devices = [crash.environment.device for crash in crashes]
    return DeviceNames(upload.project_id, [upload.metadata.get("device"), *devices])


def _visible() -> QuerySet[Upload]:
    return Upload.objects.filter(project__is_deleted=False)


def _original(request: HttpRequest, upload: Upload) -> dict[str, object]:
    """Return what the page shows of the upload's bytes, or why it cannot."""
    is_admin = signed_in(request).allows(Scope.ADMIN)
    try:
        if _is_withheld(request, upload):
            return {"withheld_because": dumps.ADMINS_ONLY}
        return {
            "offers_minidump": is_admin and bool(dumps.attached_minidump(upload)),
            "excerpt": _excerpt(upload),
        }
    except UnreadableError as error:
        return {"withheld_because": str(error)}


def _is_withheld(request: HttpRequest, upload: Upload) -> bool:
    return not signed_in(request).allows(Scope.ADMIN) and dumps.holds_minidump(upload)


def _sender(upload: Upload) -> str:
    kind, _, key = upload.sender.removesuffix(BULK_MARK).partition(":")
    if kind == "user" and key.isdecimal():
        return str(User.objects.filter(pk=key).first() or "A deleted user")
    if kind == "token" and key.isdecimal():
        token = Token.objects.filter(pk=key).first()
        return f"Token “{token}”" if token else "A revoked token"
    return "An app, with a DSN" if kind == "dsn" else upload.sender


def _excerpt(upload: Upload) -> str:
    """Return how the upload starts, if it is text."""
    head = upload.data[:EXCERPT_BYTES]
    return "" if b"\0" in head else head.decode(errors="replace")
