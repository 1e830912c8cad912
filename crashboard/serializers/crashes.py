"""A crash as JSON. `crashboard symbolicate` shares this, so it uses no models."""

from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from crashboard.devices.offline import offline_name
from crashboard.serializers.fields import Address, Serializer, Text
from crashboard.upstream.findings.rules import findings_for
from crashboard.upstream.owners import Owner, chain
from ingest.crash import Frame, FrameStatus, HintKind, InlinedCall, Kind, Language, Trust
from ingest.grouping import is_system

FRAME_STATUSES = [status.value for status in FrameStatus]
HINT_KINDS = [kind.value for kind in HintKind]
KINDS = [kind.value for kind in Kind]
LANGUAGES = [language.value for language in Language]
TRUSTS = [trust.value for trust in Trust]


class FrameSourceSerializer(Serializer):
    """Has a link, lines, or both."""

    url = Text(help_text="The line in the repository, at the build's commit.")
    first_line = serializers.IntegerField(allow_null=True, help_text="The number of `lines[0]`.")
    lines = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        allow_null=True,
        help_text="Those around the frame's own. Only the app's top frames have them.",
    )


class InlinedCallSerializer(Serializer):
    function = Text()
    file = Text()
    line = serializers.IntegerField(allow_null=True)
    source = serializers.SerializerMethodField()  # type: ignore[assignment]

    @extend_schema_field(FrameSourceSerializer(allow_null=True))
    def get_source(self, call: Frame | InlinedCall) -> Any:
        """Take it from the context's "sources", which only a server can give."""
        sources = self.context.get("sources")
        source = sources.of(call) if sources else None
        return self._source_serializer.to_representation(source) if source else None

    @cached_property
    def _source_serializer(self) -> FrameSourceSerializer:
        return FrameSourceSerializer()


class HintSerializer(Serializer):
    """What an unnamed function's strings or vtables reveal. It is evidence, and may be wrong."""

    kind = serializers.ChoiceField(HINT_KINDS)
    text = serializers.CharField()


class FrameSerializer(InlinedCallSerializer):
    module = Text()
    build_id = Text()
    address = Address()
    image_offset = Address()
    raw_function = Text()
    function_offset = serializers.IntegerField(allow_null=True)
    column = serializers.IntegerField(allow_null=True, help_text="Only of JavaScript.")
    inlined = InlinedCallSerializer(many=True)
    is_inlined = serializers.BooleanField()
    is_system = serializers.SerializerMethodField(help_text="It is in a library of the OS.")
    status = serializers.ChoiceField(FRAME_STATUSES)
    language = serializers.ChoiceField(
        LANGUAGES, allow_null=True, help_text="Null for machine code. Kotlin counts as `java`."
    )
    trust = serializers.ChoiceField(
        TRUSTS, allow_null=True, help_text="How the walk of a minidump found it. `scan` is a guess."
    )
    reason = Text(help_text="Why the frame has no name, and what to upload.")
    candidates = serializers.ListField(
        child=serializers.CharField(), help_text="Ids of the builds that fit, where inferred."
    )
    hints = HintSerializer(many=True, help_text="Only for a frame with no name to trust.")

    def get_is_system(self, frame: Frame) -> bool:
        return is_system(frame)


class InstructionSerializer(Serializer):
    address = Address()
    text = serializers.CharField()
    is_current = serializers.BooleanField()
    feature = Text(help_text="The optional CPU feature that it needs.")


class LogLineSerializer(Serializer):
    time = serializers.DateTimeField(allow_null=True)
    level = Text()
    category = Text(help_text="A breadcrumb's category, or logcat's tag.")
    text = serializers.CharField()
    in_crashed_thread = serializers.BooleanField(allow_null=True)


class ThreadSerializer(Serializer):
    name = serializers.CharField()
    frames = FrameSerializer(many=True)


class SurroundingsSerializer(Serializer):
    """What a report holds besides the crashed stack. Null if its upload cannot be read now."""

    log = LogLineSerializer(many=True, allow_null=True, help_text="Oldest first.")
    registers = serializers.DictField(child=Address(), allow_null=True)
    threads = ThreadSerializer(many=True, allow_null=True, help_text="All but the crashed one.")
    heap_stacks = ThreadSerializer(
        many=True, allow_null=True, help_text="Where the memory was freed and allocated."
    )


class SignatureSerializer(Serializer):
    key = serializers.CharField()
    title = serializers.CharField()
    weak = serializers.BooleanField(help_text="Too little evidence to call its crashes one bug.")
    provisional = serializers.BooleanField(help_text="Made from addresses, until symbols arrive.")


class TerminationSerializer(Serializer):
    """Why the system ended the process, if not for a signal of its own."""

    namespace = Text(help_text="The part of an Apple system that did it, such as FRONTBOARD.")
    code = Address()
    reason = Text(
        help_text="The watchdog's event, the missing usage description, or why memory was freed."
    )
    in_foreground = serializers.BooleanField(allow_null=True)
    footprint = serializers.IntegerField(allow_null=True, help_text="In bytes.")
    limit = serializers.IntegerField(
        allow_null=True, help_text="In bytes: the most that the process's own limit can have been."
    )


class FindingSerializer(Serializer):
    kind = serializers.CharField()
    text = serializers.CharField()
    certain = serializers.BooleanField()
    evidence = serializers.CharField()


class OwnerSerializer(Serializer):
    name = serializers.CharField()
    reason = serializers.CharField()


class ReportSerializer(Serializer):
    """Takes anything that has a resolved `report`, a `signature` and `releases`."""

    format = serializers.CharField(source="report.format")
    kind = serializers.ChoiceField(KINDS, source="report.kind")
    os_name = Text(source="report.os_name")
    os_version = Text(source="report.os_version")
    os_build = Text(source="report.os_build")
    beta = serializers.BooleanField(source="report.beta")
    beta_number = serializers.IntegerField(
        source="report.beta_number", allow_null=True, help_text="The 4 of “26.5 beta 4”, if known."
    )
    suggested_os_version = Text(
        source="report.suggested_os_version", help_text="Named only in the surrounding prose."
    )
    arch = Text(source="report.arch")
    device = Text(source="report.device")
    device_name = serializers.SerializerMethodField(
        help_text="What people call the device, or else `device` itself."
    )
    emulator = serializers.BooleanField(source="report.emulator", allow_null=True)
    process = Text(source="report.process")
    app_version = Text(source="report.app_version")
    app_versions = serializers.ListField(
        source="releases",
        child=serializers.CharField(),
        help_text="Every release that it may belong to, oldest first.",
    )
    occurred_at = serializers.DateTimeField(source="report.occurred_at", allow_null=True)
    tags = serializers.DictField(source="report.tags", child=serializers.CharField())
    signal = Text(source="report.signal")
    exception = Text(source="report.exception")
    code = Text(source="report.code")
    fault_address = Address(source="report.fault_address")
    message = Text(source="report.message")
    causes = serializers.ListField(
        source="report.causes",
        child=serializers.CharField(),
        help_text="The system's diagnoses, or the exceptions that this one was rethrown as.",
    )
    termination = TerminationSerializer(source="report.termination", allow_null=True)
    partial = serializers.BooleanField(source="report.partial")  # type: ignore[assignment]
    notes = serializers.ListField(source="report.notes", child=serializers.CharField())
    frames = FrameSerializer(source="report.frames", many=True)
    exception_frames = FrameSerializer(source="report.exception_frames", many=True)
    instructions = InstructionSerializer(source="report.instructions", many=True)
    signature = SignatureSerializer()
    findings = serializers.SerializerMethodField()
    owners = serializers.SerializerMethodField(help_text="Whose bug it may be, best first.")

    @extend_schema_field(FindingSerializer(many=True))
    def get_findings(self, crash: Any) -> Any:
        return FindingSerializer(findings_for(crash.report), many=True).data

    @extend_schema_field(OwnerSerializer(many=True))
    def get_owners(self, crash: Any) -> Any:
        return OwnerSerializer(self.owners_of(crash), many=True).data

    def get_device_name(self, crash: Any) -> str | None:
        return self.device_name_of(crash) if crash.report.device else None

    def device_name_of(self, crash: Any) -> str:
        return offline_name(crash.report.device, crash.report.device_maker)

    def owners_of(self, crash: Any) -> list[Owner]:
        return chain(crash.report)
