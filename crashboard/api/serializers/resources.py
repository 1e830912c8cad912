"""Projects, uploads and issues as JSON."""

from typing import Any

from rest_framework import serializers

from crashboard.accounts.models import Scope
from crashboard.api import access
from crashboard.api.serializers.repository import RepositorySerializer
from crashboard.serializers.crashes import FindingSerializer, SurroundingsSerializer
from crashboard.serializers.fields import Link, Serializer, Text
from crashboard.serializers.issues import IssueSerializer
from crashboard.serializers.stored_crashes import CrashSerializer
from crashboard.sources.frames import links_of, sources_of
from crashboard.upstream.models import Filing
from ingest.compression import UnreadableError
from ingest.maintenance import under_way
from ingest.models import Activity, Crash, Project
from ingest.uploads.full_report import full_report
from symbols.base.errors import OutageError
from symbols.base.jobs import Job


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
    repository = RepositorySerializer(
        read_only=True, allow_null=True, help_text="Set it with `PUT projects/{slug}/repository/`."
    )

    class Meta(ProjectSerializer.Meta):
        fields = [*ProjectSerializer.Meta.fields, "joins_similar_stacks", "repository"]


class CrashDetailSerializer(CrashSerializer, SurroundingsSerializer):
    """One crash, with what has to be read from its upload. Lists leave that out."""

    def to_representation(self, instance: Crash) -> dict[str, Any]:
        # A token that may only triage is also answered with the crash.
        shows_source = access.token_of(self.context["request"]).allows(Scope.READ)
        sources = sources_of(instance.report, instance.project) if shows_source else None
        stored = CrashSerializer(instance, context={"sources": sources}).data
        try:
            return {**stored, **_surroundings(instance, shows_source)}
        except UnreadableError as error:
            return {
                **stored,
                **_unknown_surroundings(instance),
                "notes": [*stored["notes"], str(error)],
            }
        except OutageError:  # of the builds that name its other threads
            return {**stored, **_unknown_surroundings(instance)}


def _surroundings(crash: Crash, shows_source: bool) -> dict[str, Any]:
    report = full_report(crash)
    if not report:
        return _unknown_surroundings(crash)
    stacks = [thread.frames for thread in report.threads + report.heap_stacks]
    sources = links_of(stacks, crash.project) if shows_source else None
    return SurroundingsSerializer(report, context={"sources": sources}).data


def _unknown_surroundings(crash: Crash) -> dict[str, Any]:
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
