"""A crash that is only read, for `crashboard symbolicate` and the route that matches one."""

from dataclasses import dataclass
from typing import Any

from rest_framework import serializers

from crashboard.display import kinds
from crashboard.serializers.crashes import ReportSerializer, SurroundingsSerializer
from ingest import grouping
from ingest.crash import Crash
from ingest.grouping.signature import exception_decisions
from ingest.versions import release_of


@dataclass
class UnstoredCrash:
    report: Crash
    signature: grouping.ComputedSignature
    #: Those that it was signed by.
    rules: grouping.Rules

    @property
    def releases(self) -> list[str]:
        """Only a stored crash is given the releases of its builds."""
        return [release_of(self.report.app_version)] if self.report.app_version else []


class UnstoredCrashSerializer(ReportSerializer):
    """With all that its text in a terminal needs."""

    signed_frames = serializers.SerializerMethodField(
        help_text="The positions in `frames` that the signature rests on."
    )
    signed_exception_frames = serializers.SerializerMethodField(
        help_text="Likewise, in `exception_frames`."
    )
    why_no_stack = serializers.SerializerMethodField(help_text="If its kind leaves none.")

    def get_fields(self) -> dict[str, Any]:
        surroundings = SurroundingsSerializer().get_fields()
        for name, field in surroundings.items():
            field.source = f"report.{name}"
        return super().get_fields() | surroundings

    def get_signed_frames(self, crash: UnstoredCrash) -> list[int]:
        return _kept(crash.signature.decisions)

    def get_signed_exception_frames(self, crash: UnstoredCrash) -> list[int]:
        if not crash.report.exception_frames:
            return []
        return _kept(exception_decisions(crash.report, crash.rules))

    def get_why_no_stack(self, crash: UnstoredCrash) -> str | None:
        return kinds.why_no_stack(crash.report) or None


def _kept(decisions: list[grouping.Decision]) -> list[int]:
    positions = {decision.frame for decision in decisions if decision.kept}
    return sorted(position for position in positions if position is not None)
