"""Minidumps whose stacks were walked without some builds."""

from django.db import models

from ingest.models.crashes import Upload
from symbols.base.jobs import Job, failed_index


class Walk(Job):
    """The walk of an upload's minidumps. As a job it is pending while it waits to be repeated.

    Dumps that share a trace may turn out to have different stacks, so each is walked by itself.
    """

    upload = models.OneToOneField(Upload, models.CASCADE, primary_key=True, related_name="+")

    class Meta(Job.Meta):
        indexes = [*Job.Meta.indexes, failed_index("walk")]

    def __str__(self) -> str:
        return f"Walk of upload {self.pk}"


class LackedBuild(models.Model):
    """A build whose unwind data or code a walk had to do without."""

    walk = models.ForeignKey(Walk, models.CASCADE, related_name="lacked_builds", db_index=False)
    #: The walk is out of date once `symbols.Revision` has a higher number for this key.
    key = models.CharField(max_length=255)
    revision = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["walk", "key"], name="lacked_build_once")]
        indexes = [models.Index(fields=["key", "revision"])]

    def __str__(self) -> str:
        return self.key
