"""Files of builds on their way into the storage, or out of it."""

import uuid

from django.db import models
from django.utils import timezone

from symbols.base.jobs import Job
from symbols.models.builds import EVERY_PROJECT


class BuildUpload(Job):
    """A binary or an archive as it arrived, and what became of its contents."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=255, blank=True)
    #: Removed once its builds are stored.
    file = models.FileField(max_length=255, blank=True)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64, db_index=True)
    app_version = models.CharField(max_length=255, blank=True)
    commit = models.CharField(max_length=64, blank=True, default="")
    #: See `BuildVersion.project_id`.
    project_id = models.PositiveBigIntegerField(default=EVERY_PROJECT)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    #: [{"build_id", "name", "arch"}]
    builds = models.JSONField(default=list, blank=True)
    #: Its source bundles, as [{"build_id", "files", "set_id"}]: a count, and a `SourceSet`.
    sources = models.JSONField(default=list, blank=True)
    #: [{"name", "reason"}]
    skipped = models.JSONField(default=list, blank=True)
    #: The `BuildFile.sha256` of each binary in it.
    file_hashes = models.JSONField(default=list, blank=True)

    class Meta(Job.Meta):
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name or str(self.id)


class LooseFile(models.Model):
    """A file in the storage that may be an orphan. See `symbols.builds.orphans`."""

    name = models.CharField(max_length=255)
    noted_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
