from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope
from crashboard.api import access
from crashboard.api.serializers.matches import JoinSerializer, SuggestionSerializer
from crashboard.api.views.base import View
from crashboard.api.views.issues import get_issue
from crashboard.serializers.issues import IssueSerializer
from ingest.issues.matches import actions, queries
from ingest.models import Match
from ingest.models.matches import MatchQuerySet

SUGGESTIONS = OpenApiResponse(SuggestionSerializer(many=True), "A page of suggestions.")


class Joins(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = JoinSerializer

    @extend_schema(responses=OpenApiResponse(JoinSerializer(many=True), "A page of joins."))
    def get(self, request: Request, id: int) -> Response:
        """List what joined an issue because of its stack, oldest first."""
        return self.page(queries.with_issues(queries.joins_of(get_issue(request, id))))


class IssueSuggestions(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = SuggestionSerializer

    @extend_schema(responses=SUGGESTIONS)
    def get(self, request: Request, id: int) -> Response:
        """List the open suggestions that have this issue on either side, best first."""
        return self.page(_in_full(queries.suggestions_for(get_issue(request, id))))


class ProjectSuggestions(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = SuggestionSerializer

    @extend_schema(responses=SUGGESTIONS)
    def get(self, request: Request, slug: str) -> Response:
        """List the pairs of issues that look like one bug, best first."""
        return self.page(_in_full(queries.suggestions_in(access.get_project(request, slug))))


class Accept(View):
    scopes = {"POST": (Scope.WRITE,)}
    serializer_class = IssueSerializer

    @extend_schema(request=None, responses=OpenApiResponse(IssueSerializer, "The joined issue."))
    def post(self, request: Request, id: int) -> Response:
        """Accept a suggestion: its later issue joins the earlier."""
        return self.one(actions.accept(_match(request, id), None))


class Dismiss(View):
    scopes = {"POST": (Scope.WRITE,)}

    @extend_schema(request=None, responses={204: OpenApiResponse(description="It is dismissed.")})
    def post(self, request: Request, id: int) -> Response:
        """Dismiss a suggestion. Its issues are not joined or suggested again."""
        actions.dismiss(_match(request, id), None)
        return Response(status=status.HTTP_204_NO_CONTENT)


class Undo(View):
    scopes = {"POST": (Scope.WRITE,)}
    serializer_class = IssueSerializer

    @extend_schema(
        request=None, responses=OpenApiResponse(IssueSerializer, "The issue that was taken out.")
    )
    def post(self, request: Request, id: int) -> Response:
        """Undo a join. It is not made again."""
        return self.one(actions.undo(_match(request, id), None))


def _match(request: Request, id: int) -> Match:
    return access.get_or_404(access.covered(request, Match.objects.all()), "match", pk=id)


def _in_full(suggestions: MatchQuerySet) -> MatchQuerySet:
    found = queries.with_issues(suggestions)
    return found.select_related("issue__assignee", "other__assignee")
