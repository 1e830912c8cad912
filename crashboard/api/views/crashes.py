from datetime import UTC, datetime
from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django_filters.rest_framework import (
    CharFilter,
    DjangoFilterBackend,
    FilterSet,
    IsoDateTimeFilter,
    NumberFilter,
)
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope
from crashboard.api import access
from crashboard.api.serializers.resources import CrashDetailSerializer
from crashboard.api.views.base import View
from crashboard.api.views.issues import get_issue
from crashboard.serializers.fields import Serializer, Text
from crashboard.serializers.stored_crashes import CrashSerializer, with_sources
from ingest.facts import Facts, Metadata
from ingest.formats.fields.os_versions import ANDROID
from ingest.issues.corrections import choose_build, correct_crash
from ingest.issues.variants import listing
from ingest.maintenance.delete import delete_crash
from ingest.models import Crash
from ingest.uploads import metadata
from ingest.versions import normalise


class CorrectionSerializer(Serializer):
    """Null or "" marks a fact as unknown."""

    os_name = Text(allow_blank=True)
    os_version = Text(allow_blank=True)
    os_build = Text(allow_blank=True)
    app_version = Text(allow_blank=True)
    device = Text(allow_blank=True)
    occurred_at = serializers.CharField(help_text="ISO 8601; UTC if it has no zone.")
    tags = serializers.DictField(child=serializers.CharField(allow_blank=True))

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        for name in attrs.keys() & metadata.TEXT_FIELDS:
            attrs[name] = metadata.clean_text(name, attrs[name] or "")
        if "occurred_at" in attrs:
            attrs["occurred_at"] = metadata.clean_time(attrs["occurred_at"])
        if "tags" in attrs:
            attrs["tags"] = metadata.clean_tags(map(":".join, attrs["tags"].items()))
        return attrs


class BuildChoiceSerializer(Serializer):
    module = serializers.CharField()
    build_id = Text(help_text="One of the frame's candidates, or null to undo the choice.")


def validate_moment(moment: datetime) -> None:
    try:
        moment.astimezone(UTC)
    except OverflowError:
        raise ValidationError("In UTC, this time lies outside the years 1 to 9999.") from None


class VariantFilter(NumberFilter):  # type: ignore[misc]
    field_class = forms.IntegerField


class CrashFilter(FilterSet):  # type: ignore[misc]
    os_name = CharFilter("environment__os_name")
    os_version = CharFilter(method="on_os_version")
    app_version = CharFilter(method="in_app_version")
    device = CharFilter("environment__device")
    variant = VariantFilter(method="at_site", min_value=0, max_value=2**63 - 1)
    since = IsoDateTimeFilter("occurred_at", "gte", validators=[validate_moment])
    before = IsoDateTimeFilter("occurred_at", "lt", validators=[validate_moment])

    def at_site(self, crashes: QuerySet[Crash], name: str, variant_id: int) -> QuerySet[Crash]:
        return crashes.filter(listing.at_site(variant_id))

    def in_app_version(self, crashes: QuerySet[Crash], name: str, text: str) -> QuerySet[Crash]:
        return crashes.filter(environment__app_version=normalise(text))

    def on_os_version(self, crashes: QuerySet[Crash], name: str, text: str) -> QuerySet[Crash]:
        """Also find what was sent as "API 34" or "14.0", and is stored as Android 14."""
        matches = Q(environment__os_version=text)
        stored = Facts(os_name=ANDROID).corrected({"os_version": text})
        if stored.os_name == ANDROID and not stored.beta:
            matches |= Q(environment__os_name=ANDROID, environment__os_version=stored.os_version)
        return crashes.filter(matches)


def get_crash(request: Request, id: int) -> Crash:
    crashes = access.covered(request, Crash.objects.visible().with_stacks())
    return access.get_or_404(crashes, "crash", pk=id)


class IssueCrashes(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = CrashSerializer
    filter_backends = [DjangoFilterBackend]
    filterset_class = CrashFilter
    queryset: QuerySet[Crash] = Crash.objects.with_stacks().order_by("-occurred_at", "-pk")

    @extend_schema(responses=OpenApiResponse(CrashSerializer(many=True), "A page of crashes."))
    def get(self, request: Request, id: int) -> Response:
        """List an issue's crashes, latest first."""
        issue = get_issue(request, id)
        crashes = self.filter_queryset(self.get_queryset().filter(issue=issue))
        page = self.paginate_queryset(crashes) or []
        return self.get_paginated_response(list(with_sources(page, issue.project)))


class CrashDetail(View):
    scopes = {"GET": (Scope.READ,), "PATCH": (Scope.WRITE,), "DELETE": (Scope.ADMIN,)}
    serializer_class = CrashDetailSerializer

    @extend_schema(
        responses=OpenApiResponse(CrashDetailSerializer, "The crash, with its threads and its log.")
    )
    def get(self, request: Request, id: int) -> Response:
        """Show a crash."""
        return self.one(get_crash(request, id))

    @extend_schema(
        request=CorrectionSerializer,
        responses=OpenApiResponse(CrashDetailSerializer, "The corrected crash."),
    )
    def patch(self, request: Request, id: int) -> Response:
        """Correct what the report or its sender said."""
        crash = get_crash(request, id)
        corrections = cast(Metadata, self.valid(CorrectionSerializer, request.data))
        return self.one(correct_crash(crash, corrections))

    @extend_schema(responses={204: OpenApiResponse(description="The crash is deleted.")})
    def delete(self, request: Request, id: int) -> Response:
        """Delete a crash permanently, with its upload if that holds no other."""
        delete_crash(get_crash(request, id))
        return Response(status=status.HTTP_204_NO_CONTENT)


class BuildChoice(View):
    scopes = {"POST": (Scope.WRITE,)}

    @extend_schema(
        request=BuildChoiceSerializer,
        responses={202: OpenApiResponse(description="The stack is queued to be resolved again.")},
    )
    def post(self, request: Request, id: int) -> Response:
        """Pick the build for a module where several fit. The stack is then resolved again."""
        crash = get_crash(request, id)
        choice = self.valid(BuildChoiceSerializer, request.data)
        choose_build(crash.trace, choice["module"], choice["build_id"] or "")
        return Response(status=status.HTTP_202_ACCEPTED)
