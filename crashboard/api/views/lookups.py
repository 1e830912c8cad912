from dataclasses import dataclass
from itertools import chain
from typing import Any

from django.conf import settings
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope
from crashboard.api import access
from crashboard.api.request_body import read_body
from crashboard.api.schema import file_body
from crashboard.api.serializers.lookups import LookupSerializer
from crashboard.api.throttle import check_lookup_rate
from crashboard.api.views.base import View
from crashboard.devices.names import DeviceNames
from crashboard.serializers.unstored_crashes import UnstoredCrash
from crashboard.sources.frames import sources_of_all
from crashboard.upstream.issue_owners import of_projects
from crashboard.web import passes
from ingest.models import Project
from ingest.uploads.lookup import FoundCrash, Seen, look_up
from ingest.uploads.receive import read_upload_body, upload_too_large


@dataclass
class ShownCrash(UnstoredCrash):
    seen: Seen
    issue: int | None
    outline: dict[str, Any] | None


class Lookup(View):
    scopes = {"POST": (Scope.READ,)}
    serializer_class = LookupSerializer

    @extend_schema(
        request=file_body(),
        responses={
            200: OpenApiResponse(LookupSerializer, "Its crashes, each with its issue."),
            422: OpenApiResponse(LookupSerializer, "It held no crash, and `detail` says why."),
        },
    )
    def post(self, request: Request, slug: str) -> Response:
        """Resolve a crash report and name the issue that it matches, without storing anything."""
        project = access.get_project(request, slug)
        passes.once(request, check_lookup_rate)
        crashes, detail = look_up(project, _read_file(request))
        shown = [_shown(project, crash) for crash in crashes]
        context = {
            "owners": of_projects([project.pk])[project.pk],
            "device_names": DeviceNames(project.pk, [crash.report.device for crash in crashes]),
            "sources": sources_of_all([crash.report for crash in crashes], project),
        }
        answer = LookupSerializer({"crashes": shown, "detail": detail}, context=context).data
        code = status.HTTP_200_OK if crashes else status.HTTP_422_UNPROCESSABLE_ENTITY
        return Response(answer, code)


def _read_file(request: Request) -> bytes:
    with read_body(request, settings.CRASHBOARD_MAX_UPLOAD_BYTES, upload_too_large) as body:
        chunks = iter(body.chunks)
        first = next(chunks, b"")  # This waits for the whole body, holding no thread.
        passes.step_aside(request)
        return read_upload_body(chain([first], chunks))


def _shown(project: Project, found: FoundCrash) -> ShownCrash:
    issue = found.seen.belongs_to
    may_be_joined = project.joins_similar_stacks and not issue
    return ShownCrash(
        report=found.report,
        signature=found.signature,
        rules=project.rules,
        seen=found.seen,
        issue=issue.pk if issue else None,
        outline=found.outline.pack() if may_be_joined else None,
    )
