from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request

from crashboard.accounts.models import Scope
from crashboard.api import access
from crashboard.api.views.base import View
from crashboard.api.views.issues import SearchQuery
from crashboard.exports.files import CRASHES, ISSUES, Export
from crashboard.serializers.stored_crashes import CrashSerializer


class ExportView(View):
    scopes = {"GET": (Scope.READ,)}

    def download(self, request: Request, slug: str, export: Export) -> HttpResponseBase:
        project = access.get_project(request, slug)
        query = self.valid(SearchQuery, request.query_params)
        return export.download(request, project, query["q"], query["sort"], user=None)


class Issues(ExportView):
    @extend_schema(
        parameters=[SearchQuery],
        responses={
            (200, ISSUES.media_type): OpenApiResponse(
                OpenApiTypes.STR, "A header and a row for each issue, after a byte order mark."
            )
        },
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """Export all issues that a search finds as CSV."""
        return self.download(request, slug, ISSUES)


class Crashes(ExportView):
    @extend_schema(
        parameters=[SearchQuery],
        responses={
            (200, CRASHES.media_type): OpenApiResponse(CrashSerializer, "One crash on each line.")
        },
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """Export the crashes of the issues that a search finds as JSON lines.

        Terms that describe a crash, such as its OS or its day, also narrow the crashes.
        """
        return self.download(request, slug, CRASHES)
