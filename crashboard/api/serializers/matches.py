"""Joins and suggestions as JSON."""

from rest_framework import serializers

from crashboard.serializers.fields import Text
from crashboard.serializers.issues import IssueSerializer
from crashboard.serializers.stored_crashes import MatchSummarySerializer
from ingest.models import Issue


class JoinedIssueSerializer(serializers.ModelSerializer[Issue]):
    """An issue that redirects has no counts or status to show."""

    short_id = serializers.CharField()

    class Meta:
        model = Issue
        fields = ["id", "short_id", "title"]


class JoinSerializer(MatchSummarySerializer):
    issue = JoinedIssueSerializer(help_text="What joined. Undoing brings it back under this id.")
    is_accepted = serializers.BooleanField(help_text="It was a suggestion that somebody accepted.")
    actor = Text(help_text="Who accepted it; null for a token, or for Crashboard itself.")
    created_at = serializers.DateTimeField()


class SuggestionSerializer(MatchSummarySerializer):
    issue = IssueSerializer(help_text="The later issue, which would join.")
    other = IssueSerializer(help_text="The earlier issue, which would stay.")
    created_at = serializers.DateTimeField()
