"""The roll-ups of the ledger by release."""

from django.db import models

from ingest.models.counts import Counted
from ingest.models.issues import Issue
from ingest.models.projects import Project


class ByRelease(Counted):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    #: See `versions.release_of`.
    release = models.CharField(max_length=100)
    #: If not, the release is one of several candidates, each of which counts these crashes.
    is_certain = models.BooleanField()

    class Meta:
        abstract = True


class IssueRelease(ByRelease):
    issue = models.ForeignKey(Issue, models.CASCADE, related_name="releases", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["issue", "release", "is_certain", "project"], name="issue_release_key"
            )
        ]
        indexes = [models.Index(fields=["project", "release", "is_certain", "issue", "count"])]


class IssueReleaseDay(ByRelease):
    issue = models.ForeignKey(Issue, models.CASCADE, related_name="release_days", db_index=False)
    day = models.DateField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["issue", "day", "release", "is_certain", "project"],
                name="issue_release_day_key",
            )
        ]
        indexes = [
            models.Index(fields=["project", "release", "day", "is_certain", "issue", "count"])
        ]


class ReleaseDay(ByRelease):
    day = models.DateField()
    os_name = models.CharField(max_length=100, blank=True)
    os_version = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "release", "day", "is_certain", "os_name", "os_version"],
                name="release_day_key",
            )
        ]


class ProjectRelease(ByRelease):
    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "release", "is_certain"], name="project_release_key"
            )
        ]
