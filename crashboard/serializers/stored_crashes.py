"""A stored crash as JSON, without what has to be read from its upload."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from crashboard.devices.names import DeviceNames
from crashboard.serializers.crashes import ReportSerializer
from crashboard.serializers.fields import Link, Serializer, Text
from crashboard.sources.frames import sources_of_all
from crashboard.upstream.issue_owners import ProjectOwners, of_projects
from crashboard.upstream.owners import Owner
from ingest.grouping.matching import Basis
from ingest.issues.matches.queries import matches_of
from ingest.models import Crash, Match, Project
from symbols.base.batches import chunked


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

    def device_name_of(self, crash: Crash) -> str:
        if not self._device_names and isinstance(self.parent, serializers.ListSerializer):
            self.expect_devices(self.parent.instance or ())
        self.expect_devices([crash])
        return self._device_names[crash.project_id].name(crash.environment.device)

    def expect_devices(self, crashes: Iterable[Crash]) -> None:
        """Have the names of their devices looked up together."""
        for crash in crashes:
            if crash.project_id not in self._device_names:
                self._device_names[crash.project_id] = DeviceNames(crash.project_id)
            self._device_names[crash.project_id].expect([crash.environment.device])

    @cached_property
    def _device_names(self) -> dict[int, DeviceNames]:
        """By project."""
        return {}

    @cached_property
    def _projects(self) -> dict[int, ProjectOwners]:
        """One serializer writes a whole list, so a project's settings are fetched once."""
        return {}

    @cached_property
    def _matches(self) -> dict[int, dict[str, Any] | None]:
        """By the home of the crash's trace."""
        return {}


def with_sources(crashes: Iterable[Crash], project: Project, at_once: int = 50) -> Iterator[Any]:
    """Serialise a project's crashes with their source. The files of `at_once` are in memory."""
    context: dict[str, Any] = {}
    serializer = CrashSerializer(context=context)
    for chunk in chunked(crashes, at_once):
        context["sources"] = sources_of_all([crash.report for crash in chunk], project)
        serializer.expect_devices(chunk)
        yield from map(serializer.to_representation, chunk)
