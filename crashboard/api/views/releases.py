from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope
from crashboard.api import access
from crashboard.api.serializers.releases import (
    ListedRelease,
    ReleaseReportSerializer,
    ReleaseSerializer,
)
from crashboard.api.serializers.usage import UsageReceiptSerializer, UsageRowSerializer, read_rows
from crashboard.api.views.base import View
from crashboard.releases.report import report_on
from crashboard.releases.summary import by_os_of, summaries
from crashboard.serializers.fields import Serializer
from ingest.releases import usage
from ingest.releases.order import releases_of


class ReleaseQuery(Serializer):
    against = serializers.CharField(
        default="", allow_blank=True, help_text="A version. By default, the previous release."
    )


class Releases(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = ReleaseSerializer

    @extend_schema(responses=OpenApiResponse(ReleaseSerializer(many=True), "A page of releases."))
    def get(self, request: Request, slug: str) -> Response:
        """List the releases that have a crash or a session, newest first."""
        project = access.get_project(request, slug)
        page = self.paginate_queryset(releases_of(project)[::-1]) or []
        by_os = by_os_of(project, [release.version for release in page])
        rows = [ListedRelease(each, by_os[each.version]) for each in summaries(project, page)]
        return self.get_paginated_response(self.get_serializer(rows, many=True).data)


class ReleaseDetail(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = ReleaseReportSerializer

    @extend_schema(
        parameters=[ReleaseQuery],
        responses=OpenApiResponse(ReleaseReportSerializer, "The release, compared with another."),
    )
    def get(self, request: Request, slug: str, version: str) -> Response:
        """Tell whether a release is worse than another, and in which issues and libraries."""
        project = access.get_project(request, slug)
        against = self.valid(ReleaseQuery, request.query_params)["against"]
        return self.one(report_on(project, version, against))


class Usage(View):
    # Not `upload`: such a token ships inside apps, and anyone could set a release's rate with it.
    scopes = {"PUT": (Scope.WRITE,)}
    serializer_class = UsageReceiptSerializer

    @extend_schema(
        request=UsageRowSerializer(many=True),
        responses=OpenApiResponse(UsageReceiptSerializer, "All rows are stored."),
    )
    def put(self, request: Request, slug: str) -> Response:
        """Store daily counts of sessions. A row replaces an earlier one with its key."""
        project = access.get_project(request, slug)
        rows = read_rows(request.data)
        usage.replace(project, rows)
        return self.one({"rows": len(rows)})
