from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from crashboard.accounts.models import Scope
from crashboard.api.views.base import View
from crashboard.api.views.issues import get_issue
from crashboard.brief import brief_of, crashes_to_show
from crashboard.serializers.fields import Serializer


class BriefQuery(Serializer):
    crash = serializers.IntegerField(
        required=False, help_text="The id of the crash to show. Without it, the latest."
    )


class Brief(View):
    scopes = {"GET": (Scope.READ,)}

    @extend_schema(
        parameters=[BriefQuery],
        responses={
            (200, "text/markdown"): OpenApiResponse(OpenApiTypes.STR, "At most 12,000 bytes.")
        },
    )
    def get(self, request: Request, id: int) -> HttpResponse:
        """Write an issue's brief, for a colleague or a coding agent who is to fix it."""
        issue = get_issue(request, id)
        crash_id = self.valid(BriefQuery, request.query_params).get("crash")
        crash = None
        if crash_id is not None:
            crash = crashes_to_show(issue).filter(pk=crash_id).first()
            if not crash:
                raise NotFound(f"Issue {issue.pk} has no crash {crash_id}.")
        return HttpResponse(brief_of(issue, crash), content_type="text/markdown; charset=utf-8")
