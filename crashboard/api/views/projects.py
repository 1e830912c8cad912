from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope
from crashboard.api import access
from crashboard.api.serializers.builds import MissingBuildSerializer
from crashboard.api.serializers.resources import (
    ChangeSerializer,
    ProjectSerializer,
    ProjectSettingsSerializer,
)
from crashboard.api.views.base import View
from crashboard.serializers.fields import Serializer
from ingest.maintenance.under_way import under_way
from ingest.models import Project
from ingest.traces.missing_builds import missing_builds


class SettingsChangeSerializer(Serializer):
    joins_similar_stacks = serializers.BooleanField(help_text="If off, joins are only suggested.")


class Projects(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = ProjectSerializer

    @extend_schema(responses=OpenApiResponse(ProjectSerializer(many=True), "A page of projects."))
    def get(self, request: Request) -> Response:
        """List the projects that the token covers."""
        return self.page(access.covered(request, Project.objects.all(), "pk"))


class ProjectDetail(View):
    scopes = {"GET": (Scope.READ,), "PATCH": (Scope.ADMIN,)}
    serializer_class = ProjectSettingsSerializer

    @extend_schema(responses=OpenApiResponse(ProjectSettingsSerializer, "The project."))
    def get(self, request: Request, slug: str) -> Response:
        """Show a project, its repository, and whether it joins similar stacks."""
        return self.one(access.get_project(request, slug))

    @extend_schema(
        request=SettingsChangeSerializer,
        responses=OpenApiResponse(ProjectSettingsSerializer, "The changed project."),
    )
    def patch(self, request: Request, slug: str) -> Response:
        """Turn the joining of similar stacks on or off, for the stacks that are still to come."""
        project = access.get_project(request, slug)
        changes = self.valid(SettingsChangeSerializer, request.data)
        Project.objects.filter(pk=project.pk).update(**changes)
        return self.one(access.get_project(request, slug))


class Changes(View):
    scopes = {"GET": (Scope.READ,)}
    serializer_class = ChangeSerializer

    @extend_schema(
        responses=OpenApiResponse(ChangeSerializer(many=True), "The kinds under way, if any.")
    )
    def get(self, request: Request, slug: str) -> Response:
        """List the kinds of large change that are under way. With none, the counts are final."""
        return self.page(under_way(access.get_project(request, slug)))


class MissingBuilds(View):
    scopes = {"GET": (Scope.READ, Scope.SYMBOLS)}
    serializer_class = MissingBuildSerializer

    @extend_schema(
        responses=OpenApiResponse(
            MissingBuildSerializer(many=True), "A page of builds, each with what it needs."
        )
    )
    def get(self, request: Request, slug: str) -> Response:
        """List the builds and debug files that would name frames, by crashes, OS libraries last."""
        return self.page(missing_builds(access.get_project(request, slug)))
