"""What the triggers remember between two checks."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from crashboard.alerts.triggers.rises import Rise
from ingest.models import Issue, Project
from symbols.base.jobs import Job


class Arrival(Job):
    """Live crashes that were stored together. The check that announces their news deletes it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    crash_ids = models.JSONField()
    #: Old crashes, which count as live unless they prove to be part of an import.
    lone_crash_ids = models.JSONField(default=list)
    #: Storing them took the project's serials above `after`, up to and including `through`.
    after = models.PositiveBigIntegerField()
    through = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Arrival of {len(self.crash_ids)} crashes"


class Spike(models.Model):
    """An issue's latest spike. It can have no other until this one has calmed."""

    issue = models.OneToOneField(Issue, models.CASCADE, primary_key=True, related_name="+")
    began_at = models.DateTimeField()
    #: The start of the hour in which the issue was back to normal. Null while the spike lasts.
    calm_since = models.DateTimeField(null=True, db_index=True)
    # These three are its `Rise`.
    minutes = models.PositiveIntegerField()
    crashes = models.PositiveBigIntegerField()
    expected = models.FloatField()

    def __str__(self) -> str:
        return f"Spike of issue {self.pk}"

    @property
    def rise(self) -> Rise:
        return Rise(timedelta(minutes=self.minutes), self.crashes, self.expected)


class SessionSample(models.Model):
    """A reading of a project's session counters, which by themselves tell only the day."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    taken_at = models.DateTimeField()
    #: The counters of that day, added up.
    of_the_day = models.BigIntegerField()
    #: Runs on from day to day. Two samples differ by the sessions that arrived between them.
    total = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["project", "taken_at"])]

    def __str__(self) -> str:
        return f"{self.total} sessions by {self.taken_at}"


class ReleaseWatch(models.Model):
    """Exists while a channel of the project asks for worse releases."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    #: Counts up as live crashes arrive, and down once the releases have been judged with them.
    checks_due = models.PositiveIntegerField(default=0)
    #: The sums of recent sessions when they were last judged.
    sessions = models.JSONField()

    def __str__(self) -> str:
        return f"Watch on the releases of project {self.pk}"


class WorseRelease(models.Model):
    """A release that has been announced as worse, or was so before any channel asked."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    version = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="worse_release")]

    def __str__(self) -> str:
        return self.version
