"""How many installations crash: see `ingest.counts.install_sketches`."""

from django.db import models

from ingest.models.counts import Counted
from ingest.models.issues import Issue
from ingest.models.projects import Project


class InstallCount(Counted):
    """The installations of a project, an issue, a release, an issue in one or its day on an OS."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    #: The next six fields as one text, since a unique constraint ignores rows with a null.
    key = models.CharField(max_length=350)
    issue = models.ForeignKey(Issue, models.CASCADE, null=True, related_name="install_counts")
    release = models.CharField(max_length=100, blank=True)
    #: See `ByRelease.is_certain`.
    is_certain = models.BooleanField()
    day = models.DateField(null=True)
    #: A day is split by OS as its sessions are, so that a crash loop is discounted where it was.
    os_name = models.CharField(max_length=100, blank=True)
    os_version = models.CharField(max_length=100, blank=True)

    # With `count`, these are denormalised from the sketches: see `counts.installs.Installs`.
    is_exact = models.BooleanField()
    crashes = models.BigIntegerField()
    install_days = models.BigIntegerField()

    #: A sketch of the crashes by installation.
    packed_installs = models.BinaryField()
    #: By installation and day. It is empty in the row of a day.
    packed_days = models.BinaryField()
    #: By installation and environment. It is empty in the rows of a release.
    packed_environments = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="install_count_key")]
        indexes = [
            models.Index(fields=["project", "release", "issue", "day"]),
            models.Index(
                fields=["project", "release"],
                condition=models.Q(issue=None, day=None),
                name="install_count_releases",
            ),
        ]
