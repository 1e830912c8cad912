"""Files on their way in from sentry-cli."""

from django.db import models
from django.utils import timezone

from symbols.base.jobs import Job
from symbols.models import BuildUpload


class Chunk(models.Model):
    """A piece of a file. It is in the build storage, where every machine can reach it."""

    #: The SHA-1 of its bytes.
    checksum = models.CharField(max_length=40, primary_key=True)
    file = models.FileField(max_length=255)
    size = models.PositiveIntegerField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.checksum


class Assembly(Job):
    """The job of joining a file's chunks. It stays as the record that the file need not be sent.

    Once processed it has an `upload`, or a `detail` that says why it was not kept.
    """

    #: The SHA-1 of the whole file.
    checksum = models.CharField(max_length=40)
    #: A mapping's name holds its UUID, so the same bytes under another name are another file.
    name = models.CharField(max_length=255)
    #: The checksums of its chunks, in order.
    chunks = models.JSONField()
    upload = models.ForeignKey(BuildUpload, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    #: When a client was last told that the file is refused.
    refusal_told_at = models.DateTimeField(null=True)

    class Meta(Job.Meta):
        verbose_name_plural = "assemblies"
        constraints = [models.UniqueConstraint(fields=["checksum", "name"], name="assembly_unique")]

    def __str__(self) -> str:
        return self.name

    @property
    def latest_job(self) -> Job:
        """The job whose status is the file's."""
        return self.upload or self
