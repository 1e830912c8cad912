from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope
from crashboard.api.views.base import View
from crashboard.api.views.issues import get_exact_issue, get_issue
from crashboard.serializers.fields import Serializer
from crashboard.serializers.issues import IssueSerializer
from ingest.issues.variants import listing, splitting


class VariantSerializer(Serializer):
    id = serializers.IntegerField(help_text="0 for crashes that await signing after an upgrade.")
    title = serializers.CharField()
    count = serializers.IntegerField()
    releases = serializers.ListField(child=serializers.CharField(), help_text="Newest first.")
    first_seen = serializers.DateTimeField(allow_null=True)
    last_seen = serializers.DateTimeField(allow_null=True)
    sample_crash = serializers.IntegerField(
        allow_null=True, help_text="The id of a crash, unless retention has removed them all."
    )


class SplitSerializer(Serializer):
    variants = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**63 - 1),
        help_text="Ids of some of the issue's variants, and not of all.",
    )


class Variants(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = VariantSerializer

    @extend_schema(responses=OpenApiResponse(VariantSerializer(many=True), "A page of variants."))
    def get(self, request: Request, id: int) -> Response:
        """List an issue's distinct crash sites, commonest first."""
        issue = get_issue(request, id)
        page = list(self.paginate_queryset(listing.variants_of(issue)) or [])
        listing.describe(issue, page)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class Split(View):
    scopes = {"POST": (Scope.WRITE,)}
    serializer_class = IssueSerializer

    @extend_schema(
        request=SplitSerializer, responses={201: OpenApiResponse(IssueSerializer, "The new issue.")}
    )
    def post(self, request: Request, id: int) -> Response:
        """Make some of an issue's variants a new issue, which also gets their later crashes."""
        issue = get_issue(request, id)
        ids = self.valid(SplitSerializer, request.data)["variants"]
        part = splitting.split(issue, ids, None)
        return self.one(listing.with_final_counts(part), status.HTTP_201_CREATED)


class Unsplit(View):
    scopes = {"POST": (Scope.WRITE,)}
    serializer_class = IssueSerializer

    @extend_schema(
        request=None, responses=OpenApiResponse(IssueSerializer, "The issue that it is back in.")
    )
    def post(self, request: Request, id: int) -> Response:
        """Undo the split that made this issue."""
        return self.one(splitting.unsplit(get_exact_issue(request, id), None))
