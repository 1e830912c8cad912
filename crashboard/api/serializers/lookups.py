"""Crashes that were looked up, as JSON."""

from rest_framework import serializers

from crashboard.devices.names import DeviceNames
from crashboard.serializers.fields import Serializer, Text
from crashboard.serializers.issues import IssueSerializer
from crashboard.serializers.unstored_crashes import UnstoredCrash, UnstoredCrashSerializer
from crashboard.upstream.issue_owners import ProjectOwners
from crashboard.upstream.owners import Owner
from ingest.uploads.lookup import Relation


class SeenSerializer(Serializer):
    relation = serializers.ChoiceField(
        [relation.value for relation in Relation],
        help_text="`same`: the issue has its signature. `joined`: it would be joined to the issue. "
        "`similar`: it would start an issue of its own, beside this one. `new`: none is like it.",
    )
    issue = IssueSerializer(allow_null=True)
    reason = Text(help_text="Why it would be joined, or be suggested for the issue.")
    stored_crash = serializers.IntegerField(
        allow_null=True, help_text="The id of the stored crash that it is a copy of."
    )


class FoundCrashSerializer(UnstoredCrashSerializer):
    issue = serializers.IntegerField(allow_null=True, help_text="The issue that it would be in.")
    seen = SeenSerializer()
    outline = serializers.DictField(
        allow_null=True,
        help_text="Opaque. With it, `crashboard symbolicate` groups the new crashes of its files.",
    )

    def device_name_of(self, crash: UnstoredCrash) -> str:
        names: DeviceNames = self.context["device_names"]
        return names.name(crash.report.device or "", crash.report.device_maker)

    def owners_of(self, crash: UnstoredCrash) -> list[Owner]:
        owners: ProjectOwners = self.context["owners"]
        return owners.chain(crash.report)


class LookupSerializer(Serializer):
    crashes = FoundCrashSerializer(many=True)
    detail = Text(help_text="Why there is no crash, or what was left out.")
