"""Counts of what apps sent and Crashboard did not store."""

from django.db import models

from ingest.models import Project


class Discard(models.Model):
    """How many items were not kept, or requests refused, for one reason on one day."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    #: One of a fixed few, and never a sender's text.
    reason = models.CharField(max_length=32)
    count = models.PositiveBigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "day", "reason"], name="discard_reason")
        ]

    def __str__(self) -> str:
        return f"{self.count} {self.reason}"
