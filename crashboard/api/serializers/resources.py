"""Projects, uploads, issues and builds as JSON."""

from contextlib import suppress
from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from crashboard.api.serializers.crashes import (
    KINDS,
    FindingSerializer,
    ReportSerializer,
    SurroundingsSerializer,
)
from crashboard.api.serializers.fields import Serializer, Text
from crashboard.upstream.issue_owners import ProjectOwners, of_projects
from crashboard.upstream.models import Filing
from crashboard.upstream.owners import Owner
from crashboard.web.links import absolute
from ingest.grouping.matching import Basis
from ingest.issues.matches.queries import matches_of
from ingest.maintenance import under_way
from ingest.models import Activity, Crash, Issue, Match, Project
from ingest.uploads.full_report import full_report
from symbols.base.errors import OutageError
from symbols.base.jobs import Job
from symbols.models import Build, BuildFile


class Link(serializers.CharField):
    """The public URL of a route that takes the object's id."""

    def __init__(self, route: str) -> None:
        self.route = route
        super().__init__(source="pk", read_only=True)

    def to_representation(self, value: Any) -> str:
        return absolute(self.route, value)


class ErrorSerializer(Serializer):
    detail = serializers.CharField(help_text="What was wrong, and what to do.")


class ChangeSerializer(Serializer):
    kind = serializers.CharField(help_text=f"One of {', '.join(under_way.KINDS)}.")
    has_failed = serializers.BooleanField()


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["slug", "name"]


class ProjectSettingsSerializer(ProjectSerializer):
    class Meta(ProjectSerializer.Meta):
        fields = [*ProjectSerializer.Meta.fields, "joins_similar_stacks"]


class MatchSummarySerializer(Serializer):
    id = serializers.IntegerField()
    basis = serializers.ChoiceField(
        [basis.value for basis in Basis],
        help_text="`stacks`: they align. `renamed`: they align across a rename. "
        "`twins`: the same code in two builds of a stripped library.",
    )
    score = serializers.FloatField(help_text="How alike the stacks are, from 0 to 1.")
    reason = serializers.CharField()
    url = Link("match")


MATCH_STATES = [Match.State.JOINED.value, Match.State.SUGGESTED.value]


class CrashMatchSerializer(MatchSummarySerializer):
    state = serializers.ChoiceField(
        MATCH_STATES,
        help_text="`joined`: this is why the crash is in its issue. "
        "`suggested`: its issue is probably the same bug as `other`.",
    )
    other = serializers.IntegerField(source="other_id", help_text="An issue's id.")


class CrashSerializer(ReportSerializer):
    id = serializers.IntegerField()
    issue = serializers.IntegerField(source="issue_id")
    upload = serializers.UUIDField(source="upload_id", allow_null=True)
    overruled_app_version = Text(
        help_text="The app version that it was sent with, if that ships other builds."
    )
    match = serializers.SerializerMethodField()
    url = Link("crash")

    @extend_schema_field(CrashMatchSerializer(allow_null=True))
    def get_match(self, crash: Crash) -> dict[str, Any] | None:
        home_id = crash.trace.effective_home_id
        if home_id not in self._matches:
            match = matches_of([crash]).get(crash)
            self._matches[home_id] = CrashMatchSerializer(match).data if match else None
        return self._matches[home_id]

    def owners_of(self, crash: Crash) -> list[Owner]:
        if crash.project_id not in self._projects:
            self._projects.update(of_projects([crash.project_id]))
        return self._projects[crash.project_id].chain(crash.report)

    @cached_property
    def _projects(self) -> dict[int, ProjectOwners]:
        """One serializer writes a whole list, so a project's settings are fetched once."""
        return {}

    @cached_property
    def _matches(self) -> dict[int, dict[str, Any] | None]:
        """By the home of the crash's trace."""
        return {}


class CrashDetailSerializer(CrashSerializer, SurroundingsSerializer):
    """One crash, with what has to be read from its upload. Lists leave that out."""

    def to_representation(self, instance: Crash) -> dict[str, Any]:
        return {**CrashSerializer(instance, context=self.context).data, **_surroundings(instance)}


def _surroundings(crash: Crash) -> dict[str, Any]:
    # What is stored of the crash is still given while the storage of builds is down.
    with suppress(OutageError):
        if report := full_report(crash):
            return SurroundingsSerializer(report).data
    unknown = dict.fromkeys(SurroundingsSerializer().fields)
    return unknown if crash.log_lines else unknown | {"log": []}


class JobSerializer(Serializer):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(Job.Status.choices)
    detail = Text()
    name = Text()
    size = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class UploadSummarySerializer(JobSerializer):
    url = Link("api:upload")


class UploadSerializer(UploadSummarySerializer):
    # This only describes the answer, which the views write one crash at a time.
    crashes = CrashSerializer(
        many=True, read_only=True, help_text="Empty for a token that cannot read."
    )


class IssueSerializer(serializers.ModelSerializer[Issue]):
    short_id = serializers.CharField()
    project = serializers.CharField(source="project.slug")
    kind = serializers.ChoiceField(KINDS)
    library = Text()
    signal = Text()
    resolved_in = Text()
    assignee = Text(help_text="A username.")
    installs = serializers.IntegerField(
        allow_null=True, help_text="How many installations have it, if its crashes say."
    )
    is_crash_loop = serializers.BooleanField()
    url = Link("issue")

    class Meta:
        model = Issue
        fields = [
            *("id", "short_id", "project", "title", "kind", "library", "signal", "status"),
            *("resolved_in", "assignee", "count", "first_seen", "last_seen", "created_at"),
            *("regressed_at", "installs", "installs_are_exact", "is_crash_loop", "url"),
        ]


class SimilarIssueSerializer(Serializer):
    issue = IssueSerializer()
    similarity = serializers.FloatField()


class ActivitySerializer(serializers.ModelSerializer[Activity]):
    actor = Text(help_text="A username; null for a token, or for Crashboard itself.")
    text = Text()

    class Meta:
        model = Activity
        fields = ["id", "kind", "actor", "text", "other", "created_at"]


class SeriesSerializer(Serializer):
    os_name = Text(source="version.name")
    os_version = Text(source="version.version")
    beta = serializers.BooleanField(source="version.beta")
    counts = serializers.ListField(child=serializers.IntegerField())


class TrendSerializer(Serializer):
    days = serializers.ListField(child=serializers.DateField())
    series = SeriesSerializer(many=True)


class TargetSerializer(Serializer):
    name = serializers.CharField()
    reason = serializers.CharField()
    url = Text(help_text="Where to file a report.")
    search_url = Text()
    prefilled = serializers.BooleanField(help_text="The link carries the report.")
    cut = serializers.BooleanField(help_text="The link carries a shortened report.")
    checklist = serializers.ListField(child=serializers.CharField())
    advice = Text()


class UpstreamSerializer(Serializer):
    targets = TargetSerializer(many=True)
    title = serializers.CharField()
    report = serializers.CharField()
    findings = FindingSerializer(many=True)


class FilingSerializer(serializers.ModelSerializer[Filing]):
    url = serializers.CharField(read_only=True)

    class Meta:
        model = Filing
        fields = [
            *("id", "reference", "url", "state", "workaround"),
            *("fixed_in_os", "fixed_in_library", "fixed_in_version", "created_at"),
        ]
        read_only_fields = ["created_at"]


BUILD_FILE_KINDS = [kind.value for kind in BuildFile.Kind]


class BuildFileSerializer(serializers.ModelSerializer[BuildFile]):
    url = Link("api:build-file")
    kind = serializers.ChoiceField(
        BUILD_FILE_KINDS,
        help_text="`binary`: ELF or Mach-O. `breakpad`: a symbol file. `mapping`: R8 or ProGuard.",
    )

    class Meta:
        model = BuildFile
        fields = [
            "name",
            "kind",
            "size",
            "sha256",
            "has_code",
            "has_symbols",
            "has_lines",
            "has_unwind_data",
            "url",
        ]


class BuildSerializer(serializers.ModelSerializer[Build]):
    app_versions = serializers.ListField(child=serializers.CharField())
    has_unwind_data = serializers.BooleanField(help_text="Minidumps can be walked through it.")
    files = BuildFileSerializer(many=True)

    class Meta:
        model = Build
        fields = [
            "build_id",
            "name",
            "arch",
            "app_versions",
            "has_unwind_data",
            "created_at",
            "files",
        ]


class StoredBuildSerializer(Serializer):
    build_id = serializers.CharField()
    name = serializers.CharField()
    arch = serializers.CharField()


class SkippedFileSerializer(Serializer):
    name = Text()
    reason = serializers.CharField()


class BuildUploadSerializer(JobSerializer):
    url = Link("api:build-upload")
    builds = StoredBuildSerializer(many=True)
    skipped = SkippedFileSerializer(many=True)


class MissingBuildSerializer(Serializer):
    name = Text()
    build_id = Text()
    is_system = serializers.BooleanField(help_text="It is part of the OS.")
    needs = serializers.ChoiceField(
        ["build", "debug_file", "mapping"],
        help_text="`debug_file`: the stored build is stripped. Upload its debug file or dSYM. "
        "`mapping`: upload the R8 mapping with this UUID.",
    )
    crashes = serializers.IntegerField()
    issues = serializers.IntegerField()
