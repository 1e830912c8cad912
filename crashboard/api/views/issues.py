from django.db import transaction
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope, User
from crashboard.api import access
from crashboard.api.serializers.resources import (
    ActivitySerializer,
    SimilarIssueSerializer,
    TrendSerializer,
)
from crashboard.api.views.base import View
from crashboard.search.issues import SORTS, parse_query, search
from crashboard.serializers.fields import Serializer, Text
from crashboard.serializers.issues import IssueSerializer
from crashboard.stats import trends
from ingest.index.similar import similar_issues
from ingest.issues import merging, triage
from ingest.maintenance.delete import delete_issue
from ingest.models import Issue


class SearchQuery(Serializer):
    q = serializers.CharField(default="", allow_blank=True, help_text="As in the search box.")
    sort = serializers.ChoiceField(
        list(SORTS),
        default="recent",
        allow_blank=True,
        error_messages={"invalid_choice": f"Give one of {', '.join(SORTS)}."},
    )


class FoundIssueSerializer(IssueSerializer):
    filtered_count = serializers.SerializerMethodField(
        help_text="Its crashes in the releases and days that `q` names. Without any, `count`."
    )

    class Meta(IssueSerializer.Meta):
        fields = [*IssueSerializer.Meta.fields, "filtered_count"]

    def get_filtered_count(self, issue: Issue) -> int:
        counts: dict[int, int] = self.context["counts"]
        return counts.get(issue.pk, issue.count)


class TrendQuery(Serializer):
    days = serializers.RegexField(
        r"^(all|[1-9][0-9]{0,3})$",
        default="30",
        help_text="How many days up to today, or `all`.",
        error_messages={"invalid": "Give a number from 1 to 9999, or all."},
    )
    versions = serializers.ChoiceField(["exact", "major"], default="exact")


class TriageSerializer(Serializer):
    status = serializers.ChoiceField(Issue.Status.choices)
    resolved_in = Text(
        allow_blank=True, max_length=100, help_text="Older app versions do not reopen the issue."
    )
    assignee = Text(help_text="A username, or null for nobody.")

    def validate_assignee(self, name: str | None) -> User | None:
        user = User.objects.filter(username=name, is_active=True).first() if name else None
        if name and not user:
            raise serializers.ValidationError(f"There is no active user {name!r}.")
        return user


class CommentSerializer(Serializer):
    text = serializers.CharField(max_length=20_000)


class MergeSerializer(Serializer):
    issues = serializers.ListField(child=serializers.IntegerField(), min_length=1, max_length=100)


def get_exact_issue(request: Request, id: int) -> Issue:
    issues = access.covered(request, Issue.objects.select_related("project"))
    return access.get_or_404(issues, "issue", pk=id)


def get_issue(request: Request, id: int) -> Issue:
    """The id of an issue that was merged away goes on working: it means the survivor."""
    return get_exact_issue(request, id).survivor()


class Issues(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = FoundIssueSerializer

    @extend_schema(
        parameters=[SearchQuery],
        responses=OpenApiResponse(FoundIssueSerializer(many=True), "A page of issues."),
    )
    def get(self, request: Request, slug: str) -> Response:
        """List a project's issues, of every status and date unless `q` narrows it."""
        project = access.get_project(request, slug)
        query = self.valid(SearchQuery, request.query_params)
        results = search(project, parse_query(query["q"]))
        issues = results.sorted_by(query["sort"]).select_related("project", "assignee")
        page = list(self.paginate_queryset(issues) or [])
        counts = results.window.crash_counts([issue.pk for issue in page]) if results.window else {}
        found = FoundIssueSerializer(page, many=True, context={"counts": counts})
        return self.get_paginated_response(found.data)


class IssueDetail(View):
    scopes = {"GET": (Scope.READ,), "PATCH": (Scope.WRITE,), "DELETE": (Scope.ADMIN,)}
    serializer_class = IssueSerializer

    @extend_schema(responses=OpenApiResponse(IssueSerializer, "The issue, or its survivor."))
    def get(self, request: Request, id: int) -> Response:
        """Show an issue, or the one that it was merged into."""
        return self.one(get_issue(request, id))

    @extend_schema(
        request=TriageSerializer, responses=OpenApiResponse(IssueSerializer, "The changed issue.")
    )
    def patch(self, request: Request, id: int) -> Response:
        """Resolve, ignore, reopen or assign."""
        issue = get_issue(request, id)
        changes = self.valid(TriageSerializer, request.data)
        with transaction.atomic():
            if changes.keys() & {"status", "resolved_in"}:
                # Left out, the version of an issue that is resolved already stays.
                version = (changes["resolved_in"] or "") if "resolved_in" in changes else None
                implied = Issue.Status.RESOLVED if version else issue.status
                new_status = changes.get("status", implied)
                issue = triage.set_status(issue, new_status, None, resolved_in=version)
            if "assignee" in changes:
                issue = triage.assign(issue, changes["assignee"], None)
        return self.one(issue)

    @extend_schema(
        responses={
            204: OpenApiResponse(
                description="The issue is gone; a large one is cleared away in steps."
            )
        }
    )
    def delete(self, request: Request, id: int) -> Response:
        """Delete an issue permanently, with its crashes and their uploads."""
        issue = get_exact_issue(request, id)
        if issue.merged_into_id:
            raise triage.TriageError(f"This issue is now part of issue {issue.survivor().pk}.")
        delete_issue(issue)
        return Response(status=status.HTTP_204_NO_CONTENT)


class NumberedIssue(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = IssueSerializer

    @extend_schema(responses=OpenApiResponse(IssueSerializer, "The issue, or its survivor."))
    def get(self, request: Request, slug: str, number: int) -> Response:
        """Show an issue by the number in its short id: the 12 of APP-12."""
        issues = access.get_project(request, slug).issues.all()
        return self.one(access.get_or_404(issues, "issue number", number=number).survivor())


class IssueTrend(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = TrendSerializer

    @extend_schema(
        parameters=[TrendQuery],
        responses=OpenApiResponse(TrendSerializer, "The days, and for each version a count a day."),
    )
    def get(self, request: Request, id: int) -> Response:
        """Count an issue's crashes by UTC day and OS version."""
        issue = get_issue(request, id)
        query = self.valid(TrendQuery, request.query_params)
        days = None if query["days"] == "all" else int(query["days"])
        return self.one(trends.for_issue(issue, days, exact=query["versions"] == "exact"))


class SimilarIssues(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = SimilarIssueSerializer

    @extend_schema(
        responses=OpenApiResponse(
            SimilarIssueSerializer(many=True), "Issues, each with its similarity."
        )
    )
    def get(self, request: Request, id: int) -> Response:
        """Suggest issues with a similar stack, best first."""
        ranked = similar_issues(get_issue(request, id))
        return self.page([{"issue": issue, "similarity": score} for issue, score in ranked])


class History(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = ActivitySerializer

    @extend_schema(
        responses=OpenApiResponse(ActivitySerializer(many=True), "A page of comments and events.")
    )
    def get(self, request: Request, id: int) -> Response:
        """List an issue's comments and events, oldest first."""
        return self.page(get_issue(request, id).history())


class Comments(View):
    scopes = {"POST": (Scope.WRITE,)}
    serializer_class = ActivitySerializer

    @extend_schema(
        request=CommentSerializer,
        responses={
            201: OpenApiResponse(ActivitySerializer, "The comment, as an entry of the history.")
        },
    )
    def post(self, request: Request, id: int) -> Response:
        """Comment on an issue."""
        issue = get_issue(request, id)
        text = self.valid(CommentSerializer, request.data)["text"]
        return self.one(triage.comment(issue, text, None), status.HTTP_201_CREATED)


class Merge(View):
    scopes = {"POST": (Scope.WRITE,)}
    serializer_class = IssueSerializer

    @extend_schema(
        request=MergeSerializer, responses=OpenApiResponse(IssueSerializer, "The surviving issue.")
    )
    def post(self, request: Request, id: int) -> Response:
        """Merge other issues into this one."""
        target = get_issue(request, id)
        ids = self.valid(MergeSerializer, request.data)["issues"]
        return self.one(merging.merge(target, [get_issue(request, pk) for pk in ids], None))


class Unmerge(View):
    scopes = {"POST": (Scope.WRITE,)}
    serializer_class = IssueSerializer

    @extend_schema(
        request=None, responses=OpenApiResponse(IssueSerializer, "The issue, on its own again.")
    )
    def post(self, request: Request, id: int) -> Response:
        """Make an issue that was merged into another stand alone again."""
        return self.one(merging.unmerge(get_exact_issue(request, id), None))
