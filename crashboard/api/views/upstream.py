from collections.abc import Callable
from typing import Any

from django.forms import model_to_dict
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope
from crashboard.api import access
from crashboard.api.serializers.resources import FilingSerializer, UpstreamSerializer
from crashboard.api.views.base import View
from crashboard.api.views.issues import get_issue
from crashboard.upstream.filings import remove_filing, save_filing
from crashboard.upstream.forms import FilingForm
from crashboard.upstream.issue_report import build_issue_report
from crashboard.upstream.models import Filing
from ingest.models import Project


class Upstream(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = UpstreamSerializer

    @extend_schema(responses=OpenApiResponse(UpstreamSerializer, "The owners and the report."))
    def get(self, request: Request, id: int) -> Response:
        """Say whose bug it is, best target first, with a report to file."""
        return self.one(build_issue_report(get_issue(request, id)))


class FilingView(View):
    serializer_class = FilingSerializer

    def save(self, find: Callable[[], Filing]) -> Filing:
        project_id = find().issue.project_id
        changes = self.valid(FilingSerializer, self.request.data)
        # Found again under the lock, so that another's edit of other fields is not written over.
        with Project.locked(project_id):
            instance = find()
            form = FilingForm(_changed(instance, changes), instance=instance)
            if not form.is_valid():
                raise serializers.ValidationError(dict(form.errors))
            return save_filing(form, None)


def _changed(filing: Filing, changes: dict[str, Any]) -> dict[str, Any]:
    """Apply changes. A fix that is given to an OS or a library is no longer the other's."""
    values = model_to_dict(filing)
    if changes.get("fixed_in_library"):
        values["fixed_in_os"] = ""
    if changes.get("fixed_in_os") or changes.get("fixed_in_version") == "":
        values["fixed_in_library"] = ""
    return values | changes


class Filings(FilingView):
    scopes = {"GET": (Scope.READ,), "POST": (Scope.WRITE,)}

    @extend_schema(responses=OpenApiResponse(FilingSerializer(many=True), "A page of filings."))
    def get(self, request: Request, id: int) -> Response:
        """List the reports that were filed upstream for an issue."""
        return self.page(get_issue(request, id).filings.order_by("pk"))

    @extend_schema(responses={201: OpenApiResponse(FilingSerializer, "The new filing.")})
    def post(self, request: Request, id: int) -> Response:
        """Record a report that was filed upstream."""
        filing = self.save(lambda: Filing(issue=get_issue(request, id)))
        return self.one(filing, status.HTTP_201_CREATED)


class FilingDetail(FilingView):
    scopes = {"PATCH": (Scope.WRITE,), "DELETE": (Scope.WRITE,)}

    def get_object(self) -> Filing:
        filings = access.covered(
            self.request, Filing.objects.filter(issue__is_deleted=False), "issue__project"
        )
        return access.get_or_404(filings, "filing", pk=self.kwargs["id"])

    @extend_schema(responses=OpenApiResponse(FilingSerializer, "The changed filing."))
    def patch(self, request: Request, id: int) -> Response:
        """Change a filing's state, workaround or fixed version."""
        return self.one(self.save(self.get_object))

    @extend_schema(responses={204: OpenApiResponse(description="The filing is removed.")})
    def delete(self, request: Request, id: int) -> Response:
        """Remove a filing from its issue."""
        remove_filing(self.get_object(), None)
        return Response(status=status.HTTP_204_NO_CONTENT)
