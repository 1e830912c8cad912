"""An issue as JSON."""

from rest_framework import serializers

from crashboard.serializers.crashes import KINDS
from crashboard.serializers.fields import Link, Text
from ingest.models import Issue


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
