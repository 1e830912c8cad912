"""Releases as JSON."""

from typing import Any, NamedTuple

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from crashboard.releases.comparison import IssueChange
from crashboard.releases.rates import Outcome
from crashboard.releases.ratios import CONFIDENCE
from crashboard.releases.report import DAYS, MAX_ISSUES, Report
from crashboard.releases.summary import DayFigures, OsSessions, Summary
from crashboard.serializers.fields import Serializer, Text
from crashboard.serializers.issues import IssueSerializer

VERDICTS = [outcome.value for outcome in Outcome]


class ListedRelease(NamedTuple):
    summary: Summary
    by_os: list[OsSessions]


class Count(serializers.IntegerField):
    """An integer that is null when unknown."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)


class Number(serializers.FloatField):
    """A float that is null when unknown."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)


class Names(serializers.ListField):
    child = serializers.CharField()


class SessionsSerializer(Serializer):
    sessions = serializers.IntegerField(source="sessions.sessions")
    crashed_sessions = serializers.IntegerField(source="sessions.crashed")
    crash_free = Number(source="sessions.crash_free", help_text="0 to 1. Null with no sessions.")


class OsSessionsSerializer(SessionsSerializer):
    os_name = Text()
    os_version = Text()


class ReleaseDaySerializer(SessionsSerializer):
    """A release's figures on one day."""

    day = serializers.DateField()
    adoption = Number()
    crashes = serializers.IntegerField()
    possible_crashes = serializers.IntegerField()
    crash_share = Number()
    installs = serializers.SerializerMethodField()

    def get_installs(self, day: DayFigures) -> int | None:
        installs = self.context["installs_by_day"].get(day.day)
        return installs.count if installs else None


class ReleaseSerializer(Serializer):
    # It reads a `ListedRelease` or a `Report`.
    version = serializers.CharField(source="summary.version")
    first_day = serializers.DateField(source="summary.first_day", allow_null=True)
    crashes = serializers.IntegerField(source="summary.crashes")
    possible_crashes = serializers.IntegerField(
        source="summary.possible_crashes",
        help_text="Crashes on builds that other releases ship too. They are not in `crashes`.",
    )
    crash_share = Number(
        source="summary.crash_share",
        help_text="Its share of the project's crashes. This is not a rate.",
    )
    installs = Count(source="summary.installs.count", help_text="The installations that crashed.")
    adoption = Number(
        source="summary.adoption", help_text="Its share of the sessions of the latest two days."
    )
    sessions = serializers.IntegerField(source="summary.sessions.sessions")
    crashed_sessions = serializers.IntegerField(source="summary.sessions.crashed")
    abnormal_sessions = serializers.IntegerField(source="summary.sessions.abnormal")
    unhandled_sessions = serializers.IntegerField(source="summary.sessions.unhandled")
    posted_sessions = serializers.IntegerField(
        source="summary.sessions.posted", help_text="Those that come from `usage/`."
    )
    crash_free = Number(
        source="summary.sessions.crash_free", help_text="0 to 1. Null with no sessions."
    )
    by_os = OsSessionsSerializer(many=True, help_text="The sessions that name their OS.")


class IssueChangeSerializer(Serializer):
    crashes = serializers.IntegerField()
    installs = Count()
    against_crashes = serializers.IntegerField()
    against_installs = Count()
    ratio = Number(help_text="If it is worse or better: its rate or share over the other's.")


class ComparedIssueSerializer(IssueSerializer):
    """An issue, with its crashes in the two releases."""

    comparison = IssueChangeSerializer(read_only=True)

    class Meta(IssueSerializer.Meta):
        fields = [*IssueSerializer.Meta.fields, "comparison"]

    def to_representation(self, change: IssueChange) -> dict[str, Any]:  # type: ignore[override]
        comparison = IssueChangeSerializer(change).data
        return super().to_representation(change.issue) | {"comparison": comparison}


def _issues(group: str) -> Any:
    return ComparedIssueSerializer(source=f"issues.{group}.changes", many=True)


class IssueTotalsSerializer(Serializer):
    new = serializers.IntegerField(source="new.total")
    regressed = serializers.IntegerField(source="regressed.total")
    worse = serializers.IntegerField(source="worse.total")
    better = serializers.IntegerField(source="better.total")
    gone = serializers.IntegerField(source="gone.total")


class RatioSerializer(Serializer):
    estimate = Number(help_text="Null if unbounded.")
    low = serializers.FloatField()
    high = Number(help_text="Null if unbounded.")
    confidence = serializers.SerializerMethodField()

    def get_confidence(self, ratio: object) -> float:
        return CONFIDENCE


class SideSerializer(Serializer):
    version = serializers.CharField()
    sessions = serializers.IntegerField()
    crashes = serializers.IntegerField()
    counted = serializers.IntegerField(help_text="The crashes, with a crash loop counted once.")


class EvidenceSerializer(Serializer):
    release = SideSerializer()
    against = SideSerializer()
    expected = serializers.FloatField(help_text="What it would count, at the other's rate.")
    unit = serializers.CharField()
    compared_by = Names()
    left_out_sessions = serializers.IntegerField()


class LibraryChangesSerializer(Serializer):
    changed = Names()
    unchanged = Names()
    added = Names()
    removed = Names()


class ReleaseReportSerializer(ReleaseSerializer):
    against = Text(help_text="The version that it is compared with.")
    verdict = serializers.ChoiceField(VERDICTS, source="verdict.outcome")
    reason = serializers.CharField(source="verdict.reason")
    notes = Names(source="verdict.notes")
    ratio = RatioSerializer(
        source="verdict.ratio", allow_null=True, help_text="Its crash rate over the other's."
    )
    evidence = EvidenceSerializer(source="verdict.evidence", allow_null=True)
    new = _issues("new")
    regressed = _issues("regressed")
    worse = _issues("worse")
    better = _issues("better")
    gone = _issues("gone")
    issue_totals = IssueTotalsSerializer(
        source="issues",
        help_text=f"There are at least so many. The lists hold up to {MAX_ISSUES} issues each.",
    )
    issues_by_share = serializers.BooleanField(
        source="issues.by_share", help_text="Issues were compared by shares, for want of sessions."
    )
    libraries = LibraryChangesSerializer(
        allow_null=True, help_text="Null unless builds of both releases are stored."
    )
    days = serializers.SerializerMethodField(help_text=f"The last {DAYS} days, oldest first.")

    @extend_schema_field(ReleaseDaySerializer(many=True))
    def get_days(self, report: Report) -> Any:
        context = {"installs_by_day": report.installs_by_day}
        return ReleaseDaySerializer(report.days, many=True, context=context).data
