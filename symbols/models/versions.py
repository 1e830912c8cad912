"""The app versions that ship a build, and the commits that it was made from."""

from django.db import models

from symbols.models.builds import EVERY_PROJECT, Build


class BuildVersion(models.Model):
    """An app version that ships a build."""

    build = models.ForeignKey(Build, models.CASCADE, related_name="versions", db_index=False)
    #: For these two, see `symbols.base.version_names`.
    version = models.CharField(max_length=100)
    release = models.CharField(max_length=100, db_index=True)
    #: When it was first uploaded as that version.
    since = models.DateTimeField()
    #: The project that the uploader's token was limited to. Two apps may share a library.
    project_id = models.PositiveBigIntegerField(default=EVERY_PROJECT)

    class Meta:
        ordering = ["since", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["build", "version", "project_id"], name="buildversion_unique"
            )
        ]

    def __str__(self) -> str:
        return self.version


class BuildCommit(models.Model):
    """A commit that a build was made from. An unchanged library comes out of many."""

    build = models.ForeignKey(Build, models.CASCADE, related_name="commits", db_index=False)
    #: See `symbols.base.commit_ids`.
    commit = models.CharField(max_length=64, db_index=True)
    #: When it was first uploaded with that commit.
    since = models.DateTimeField()
    #: See `BuildVersion.project_id`.
    project_id = models.PositiveBigIntegerField(default=EVERY_PROJECT)

    class Meta:
        ordering = ["since", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["build", "commit", "project_id"], name="buildcommit_unique"
            )
        ]

    def __str__(self) -> str:
        return self.commit


class VersionEdit(models.Model):
    """A build has joined or left a release. The row goes once its crashes are queued to follow."""

    short_id = models.CharField(max_length=32)
    release = models.CharField(max_length=100)

    def __str__(self) -> str:
        return f"{self.release} of {self.short_id}"
