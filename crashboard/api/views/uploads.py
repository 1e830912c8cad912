import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.http import FileResponse, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import status
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope, Token
from crashboard.api import access, waiting
from crashboard.api.long_lists import response_with_long_list
from crashboard.api.request_body import is_on, read_body
from crashboard.api.schema import file_body
from crashboard.api.serializers.resources import UploadSerializer, UploadSummarySerializer
from crashboard.api.throttle import check_upload_rate
from crashboard.api.views.base import View
from crashboard.serializers.stored_crashes import with_sources
from crashboard.web import passes
from crashboard.web.downloads import attachment
from ingest.formats import unpacks_to_more_than
from ingest.models import Project, Upload
from ingest.models.crashes import BULK_MARK
from ingest.uploads import dumps
from ingest.uploads.metadata import TEXT_FIELDS, clean_metadata
from ingest.uploads.receive import receive_upload, upload_too_large
from symbols.base.units import MB

WAIT_SECONDS = 10
FIELDS = (*TEXT_FIELDS, "occurred_at", "install")
#: Made once: setting a serializer up takes longer than storing the upload.
SUMMARY = UploadSummarySerializer()
CRASHES_AT_ONCE = 20
LARGE_UNPACKED_BYTES = 8 * MB
ANSWERS = {
    200: "A repeat, by `Idempotency-Key` or else by the same bytes and fields: the first upload.",
    201: "With `wait`: processed. A crash that was sent before keeps its id, and counts once.",
    202: "Stored durably, and not yet read. Follow its `url`.",
    422: "With `wait`: it held no crash, or failed. `detail` says why, and the upload is kept.",
}


class Received(NamedTuple):
    upload: Upload
    is_new: bool
    wants_to_wait: bool


class Uploads(View):
    scopes = {"GET": (Scope.READ,), "POST": (Scope.UPLOAD,)}
    serializer_class = UploadSerializer

    @extend_schema(
        responses=OpenApiResponse(UploadSummarySerializer(many=True), "A page of uploads.")
    )
    def get(self, request: Request, slug: str) -> Response:
        """List a project's uploads, newest first, with those that held no crash."""
        uploads = access.get_project(request, slug).uploads.defer("compressed")
        self.serializer_class = UploadSummarySerializer  # type: ignore[assignment]
        return self.page(uploads.order_by("-created_at"))

    @extend_schema(
        request=file_body(**{name: {"type": "string"} for name in FIELDS}),
        parameters=[
            waiting.PARAMETER,
            *(OpenApiParameter(name) for name in FIELDS),
            OpenApiParameter("tag", many=True, description="key:value"),
            OpenApiParameter(
                "bulk", bool, description="Part of an import: only the last hour's crashes alert."
            ),
            OpenApiParameter("name", description="The file's name."),
            OpenApiParameter(
                "Idempotency-Key",
                location=OpenApiParameter.HEADER,
                description="Equal for every try of one upload. Distinct keys count apart.",
            ),
        ],
        responses={code: OpenApiResponse(UploadSerializer, text) for code, text in ANSWERS.items()},
    )
    def post(self, request: Request, slug: str) -> HttpResponseBase:
        """Upload a crash report. A repeat answers 200 with the first upload."""
        project = access.get_project(request, slug, access.PROJECT_IDS)
        passes.once(request, check_upload_rate)
        upload, is_new, wants_to_wait = passes.once(request, _receive, project)
        if wants_to_wait:
            waiting.wait_for(request, upload, WAIT_SECONDS, "repeats")
        code = waiting.STATUSES[upload.status] if is_new else status.HTTP_200_OK
        return _answer(request, upload, code)


class UploadDetail(View):
    scopes = {"GET": (Scope.READ, Scope.UPLOAD)}
    serializer_class = UploadSerializer

    @extend_schema(responses=OpenApiResponse(UploadSerializer, "The upload, with its crashes."))
    def get(self, request: Request, id: UUID) -> HttpResponseBase:
        """Show an upload. A token that cannot read learns only the state of its own."""
        token = access.token_of(request)
        uploads = access.covered(request, Upload.objects.defer("compressed"))
        if not token.allows(Scope.READ):
            uploads = uploads.filter(sender__in=[_sender(token), _sender(token, is_bulk=True)])
        return _answer(request, access.get_or_404(uploads, "upload", pk=id), status.HTTP_200_OK)


class UploadRaw(View):
    scopes = {"GET": (Scope.READ,)}

    @extend_schema(
        responses={
            (200, "application/octet-stream"): OpenApiResponse(bytes, "The file, unchanged.")
        }
    )
    def get(self, request: Request, id: UUID) -> FileResponse:
        """Download the bytes that were sent. Those that hold a minidump need the scope admin."""
        upload = access.get_or_404(access.covered(request, Upload.objects.all()), "upload", pk=id)
        if not access.token_of(request).allows(Scope.ADMIN) and dumps.holds_minidump(upload):
            raise PermissionDenied(dumps.ADMINS_ONLY)
        return attachment(io.BytesIO(upload.data), str(upload))


def _receive(request: Request, project: Project) -> Received:
    with read_body(request, settings.CRASHBOARD_MAX_UPLOAD_BYTES, upload_too_large) as body:
        upload, is_new = receive_upload(
            project,
            _watch_for_large_archive(request, body.chunks),
            name=body.name,
            metadata=clean_metadata(body.fields, body.fields.getlist("tag")),
            sender=_sender(access.token_of(request), is_bulk=is_on(body.fields, "bulk")),
            idempotency_key=request.META.get("HTTP_IDEMPOTENCY_KEY", ""),
        )
    upload.compressed = b""  # They are stored, and a request that waits would hold on to them.
    return Received(upload, is_new, waiting.is_asked_for(body.fields))


def _watch_for_large_archive(request: Request, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A small body, which is a single chunk, may unpack to as much work as a large one."""
    for number, chunk in enumerate(chunks):
        if number == 0 and unpacks_to_more_than(chunk, LARGE_UNPACKED_BYTES):
            passes.count_as_large(request)
        yield chunk


def _answer(request: Request, upload: Upload, code: int) -> HttpResponseBase:
    """Answer with what `UploadSerializer` describes, without holding all crashes at once."""
    summary = SUMMARY.to_representation(upload)
    can_read = access.token_of(request).allows(Scope.READ)
    if upload.status != Upload.Status.PROCESSED or not can_read:
        return Response(summary | {"crashes": []}, code)
    rows = upload.all_crashes().iterator(CRASHES_AT_ONCE)
    crashes = with_sources(rows, upload.project, CRASHES_AT_ONCE)
    return response_with_long_list(summary, "crashes", crashes, code)


def _sender(token: Token, *, is_bulk: bool = False) -> str:
    return f"token:{token.pk}{BULK_MARK if is_bulk else ''}"
