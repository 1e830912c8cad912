import io
from uuid import UUID

from django.conf import settings
from django.http import FileResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope, Token
from crashboard.api import access, waiting
from crashboard.api.request_body import read_body
from crashboard.api.schema import file_body
from crashboard.api.serializers.resources import UploadSerializer, UploadSummarySerializer
from crashboard.api.throttle import check_upload_rate
from crashboard.api.views.base import View
from crashboard.web.downloads import attachment
from ingest.models import Upload
from ingest.uploads.metadata import TEXT_FIELDS, clean_metadata
from ingest.uploads.receive import receive_upload, upload_too_large

WAIT_SECONDS = 10
FIELDS = (*TEXT_FIELDS, "occurred_at")
#: Made once: setting a serializer up takes longer than storing the upload.
RECEIPT = UploadSummarySerializer()


class Uploads(View):
    scopes = {"GET": (Scope.READ,), "POST": (Scope.UPLOAD,)}
    serializer_class = UploadSerializer

    @extend_schema(responses=UploadSummarySerializer(many=True))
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
            OpenApiParameter("name", description="The file's name."),
            OpenApiParameter("Idempotency-Key", location=OpenApiParameter.HEADER),
        ],
        responses=dict.fromkeys((200, 201, 202, 422), UploadSerializer),
    )
    def post(self, request: Request, slug: str) -> Response:
        """Upload a crash report. A repeat answers 200 with the first upload."""
        token = access.token_of(request)
        project = access.get_project(request, slug)
        check_upload_rate(token)
        with read_body(request, settings.CRASHBOARD_MAX_UPLOAD_BYTES, upload_too_large) as body:
            upload, is_new = receive_upload(
                project,
                body.chunks,
                name=body.name,
                metadata=clean_metadata(body.fields, body.fields.getlist("tag")),
                sender=_sender(token),
                idempotency_key=request.META.get("HTTP_IDEMPOTENCY_KEY", ""),
                may_be_cut_off=body.may_be_cut_off,
            )
        if waiting.is_asked_for(body.fields):
            waiting.wait_for(upload, WAIT_SECONDS, "repeats")
        code = waiting.STATUSES[upload.status] if is_new else status.HTTP_200_OK
        if upload.status == Upload.Status.PENDING:
            return Response(RECEIPT.to_representation(upload) | {"crashes": []}, code)
        return self.one(upload, code)


class UploadDetail(View):
    scopes = {"GET": (Scope.READ, Scope.UPLOAD)}
    serializer_class = UploadSerializer

    def get(self, request: Request, id: UUID) -> Response:
        """Show an upload. A token that cannot read learns only the state of its own."""
        token = access.token_of(request)
        uploads = access.covered(request, Upload.objects.defer("compressed"))
        if not token.allows(Scope.READ):
            uploads = uploads.filter(sender=_sender(token))
        return self.one(access.get_or_404(uploads, "upload", pk=id))


class UploadRaw(View):
    scopes = {"GET": (Scope.READ,)}

    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, id: UUID) -> FileResponse:
        """Download the bytes that were sent."""
        upload = access.get_or_404(access.covered(request, Upload.objects.all()), "upload", pk=id)
        return attachment(io.BytesIO(upload.data), str(upload))


def _sender(token: Token) -> str:
    return f"token:{token.pk}"
