"""The ledger of counts, and the roll-ups that `ingest.counts.ledger` derives from it."""

from django.db import models

from ingest.models.crashes import Environment
from ingest.models.issues import Issue
from ingest.models.projects import Project
from ingest.models.traces import Trace

_HAS_PRUNED = models.Q(pruned__gt=0)


class Counted(models.Model):
    count = models.BigIntegerField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.count)


class CountedWithTimes(Counted):
    first_seen = models.DateTimeField()
    last_seen = models.DateTimeField()

    class Meta:
        abstract = True


class ByOs(models.Model):
    os_name = models.CharField(max_length=100, blank=True)
    os_version = models.CharField(max_length=100, blank=True)
    beta = models.BooleanField()

    class Meta:
        abstract = True


class ByFacet(models.Model):
    """One of `Facts.facets()`."""

    key = models.CharField(max_length=16)
    value = models.CharField(max_length=255)

    class Meta:
        abstract = True


class Tally(CountedWithTimes):
    """The ledger. It outlives the crashes that retention prunes."""

    trace = models.ForeignKey(Trace, models.CASCADE, related_name="tallies", db_index=False)
    #: That of its crashes. It differs from the trace's issue only while they are being moved.
    issue = models.ForeignKey(Issue, models.RESTRICT, related_name="+")
    day = models.DateField()
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="+")
    #: How many of its crashes retention has removed.
    pruned = models.BigIntegerField(db_default=0)
    #: A packed `counts.sketch.Sketch` of those crashes' installations, if they had any.
    pruned_installs = models.BinaryField(null=True)

    class Meta:
        verbose_name_plural = "tallies"
        constraints = [
            models.UniqueConstraint(
                fields=["trace", "issue", "day", "environment"], name="tally_key"
            )
        ]
        # For pruned crashes, these do what the indexes of `Crash` do for the others.
        indexes = [
            models.Index(fields=["trace", "id"], condition=_HAS_PRUNED, name="tally_pruned"),
            models.Index(fields=["issue", "first_seen"], condition=_HAS_PRUNED, name="tally_first"),
            models.Index(fields=["issue", "last_seen"], condition=_HAS_PRUNED, name="tally_last"),
        ]


class IssueDay(ByOs, Counted):
    issue = models.ForeignKey(Issue, models.CASCADE, related_name="days", db_index=False)
    day = models.DateField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["issue", "day", "os_name", "os_version", "beta"], name="issue_day_key"
            )
        ]


class IssueOs(ByOs, CountedWithTimes):
    issue = models.ForeignKey(Issue, models.CASCADE, related_name="systems", db_index=False)
    # These two are denormalised from the issue, so that the OS page needs no join.
    project = models.ForeignKey(Project, models.CASCADE, related_name="systems", db_index=False)
    #: The issue's first crash was on this version.
    is_first = models.BooleanField(db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["issue", "os_name", "os_version", "beta", "project"], name="issue_os_key"
            )
        ]
        # Covering indexes for searches and the OS page.
        indexes = [
            models.Index(
                fields=["project", "os_version", "os_name", "beta", "issue", "is_first", "count"]
            ),
            models.Index(
                fields=["project", "os_name", "os_version", "beta", "is_first"],
                condition=models.Q(is_first=True),
                name="issue_os_first",
            ),
        ]


class IssueBeta(Counted):
    """The part of an `IssueOs` that is known to be on one beta of its version."""

    issue = models.ForeignKey(Issue, models.CASCADE, related_name="betas", db_index=False)
    os_name = models.CharField(max_length=100, blank=True)
    os_version = models.CharField(max_length=100, blank=True)
    beta_number = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["issue", "os_name", "os_version", "beta_number"], name="issue_beta_key"
            )
        ]


class IssueFacet(ByFacet, Counted):
    issue = models.ForeignKey(Issue, models.CASCADE, related_name="facets", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issue", "key", "value"], name="issue_facet_key")
        ]
        indexes = [models.Index(fields=["key", "value", "issue"])]


class ProjectDay(ByOs, Counted):
    project = models.ForeignKey(Project, models.CASCADE, related_name="days", db_index=False)
    day = models.DateField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "day", "os_name", "os_version", "beta"], name="project_day_key"
            )
        ]


class ProjectFacet(ByFacet, Counted):
    project = models.ForeignKey(Project, models.CASCADE, related_name="facets", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key", "value"], name="project_facet_key")
        ]
