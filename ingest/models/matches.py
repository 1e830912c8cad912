"""What the second stage of grouping found about two issues, and what people made of it."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from ingest.models.issues import Activity, Issue
from ingest.models.projects import Project
from ingest.models.traces import Trace


class MatchQuerySet(models.QuerySet["Match"]):
    def joined(self) -> "MatchQuerySet":
        return self.filter(state=Match.State.JOINED)

    def suggested(self) -> "MatchQuerySet":
        return self.filter(state=Match.State.SUGGESTED)

    def refused(self) -> "MatchQuerySet":
        return self.filter(state=Match.State.REFUSED)

    def involving(self, issue_ids: list[int]) -> "MatchQuerySet":
        return self.filter(models.Q(issue__in=issue_ids) | models.Q(other__in=issue_ids))


class Match(models.Model):
    """Two issues whose signatures differ, though their stacks look like one bug."""

    class State(models.TextChoices):
        #: `issue` redirects to the issue that `other` is in.
        JOINED = "joined"
        #: Both are issues that do not redirect, and `issue` is the later one.
        SUGGESTED = "suggested"
        #: A person undid or dismissed it, or took the two issues apart.
        REFUSED = "refused"

    project = models.ForeignKey(Project, models.CASCADE, related_name="matches", db_index=False)
    state = models.CharField(max_length=9, choices=State)
    issue = models.ForeignKey(Issue, models.CASCADE, related_name="+")
    other = models.ForeignKey(Issue, models.CASCADE, related_name="+")
    # The stacks that were compared. A join or a refusal outlives them.
    trace = models.ForeignKey(Trace, models.SET_NULL, null=True, related_name="+")
    other_trace = models.ForeignKey(Trace, models.SET_NULL, null=True, related_name="+")
    score = models.FloatField(default=0)
    #: What kind of evidence it rests on. Blank if a person parted issues that were never compared.
    basis = models.CharField(max_length=16, blank=True)
    reason = models.TextField(blank=True)
    #: A person made the join, so only a person undoes it.
    is_accepted = models.BooleanField(default=False)
    #: It was joined as its first crash arrived, so `issue` was never announced.
    on_arrival = models.BooleanField(default=False)
    #: Who accepted or refused it.
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = MatchQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "matches"
        indexes = [models.Index(fields=["project", "state"])]
        constraints = [
            models.UniqueConstraint(
                fields=["issue"], condition=models.Q(state="joined"), name="match_joined_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.issue_id} and {self.other_id}: {self.state}"


class MatchRegression(models.Model):
    """The fix that a joined signature's crash undid. Undoing the join may bring it back."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="+")
    activity = models.OneToOneField(Activity, models.CASCADE, related_name="+")
    resolved_at = models.DateTimeField(null=True)
    resolved_in = models.CharField(max_length=100, blank=True)
    decided_while_weak = models.BooleanField()

    def __str__(self) -> str:
        return f"Regression by match {self.match_id}"
