from django.forms import model_to_dict
from drf_spectacular.utils import extend_schema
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


class Upstream(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = UpstreamSerializer

    def get(self, request: Request, id: int) -> Response:
        """Say whose bug it is, best target first, with a report to file."""
        return self.one(build_issue_report(get_issue(request, id)))


class FilingView(View):
    serializer_class = FilingSerializer

    def save(self, instance: Filing) -> Filing:
        changes = self.valid(FilingSerializer, self.request.data)
        form = FilingForm(model_to_dict(instance) | changes, instance=instance)
        if not form.is_valid():
            raise serializers.ValidationError(dict(form.errors))
        return save_filing(form, None)


class Filings(FilingView):
    scopes = {"GET": (Scope.READ,), "POST": (Scope.WRITE,)}

    @extend_schema(responses=FilingSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """List the reports that were filed upstream for an issue."""
        return self.page(get_issue(request, id).filings.order_by("pk"))

    @extend_schema(responses={201: FilingSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Record a report that was filed upstream."""
        return self.one(self.save(Filing(issue=get_issue(request, id))), status.HTTP_201_CREATED)


class FilingDetail(FilingView):
    scopes = {"PATCH": (Scope.WRITE,), "DELETE": (Scope.WRITE,)}

    def get_object(self) -> Filing:
        filings = access.covered(
            self.request, Filing.objects.filter(issue__is_deleted=False), "issue__project"
        )
        return access.get_or_404(filings, "filing", pk=self.kwargs["id"])

    def patch(self, request: Request, id: int) -> Response:
        """Change a filing's state, workaround or fixed version."""
        return self.one(self.save(self.get_object()))

    def delete(self, request: Request, id: int) -> Response:
        """Remove a filing from its issue."""
        remove_filing(self.get_object(), None)
        return Response(status=status.HTTP_204_NO_CONTENT)
