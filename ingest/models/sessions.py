"""Counters of an app's sessions. There are a thousand for each crash, so none is kept whole."""

from django.db import models

from ingest.models.projects import Project


class Sessions(models.Model):
    """Some sessions that started on one day, in one release. An unknown text is ""."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    #: The name of the release: see `versions.release_of`.
    app_version = models.CharField(max_length=100, blank=True)
    os_name = models.CharField(max_length=100, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"Sessions of {self.app_version} on {self.day}"


class SessionCount(Sessions):
    """The sessions that SDKs reported."""

    #: Such as "production". Crashes have it as the tag `environment`.
    environment = models.CharField(max_length=100, blank=True)
    os_version = models.CharField(max_length=100, blank=True)
    #: All of them, with the three kinds below, of which a session is at most one.
    sessions = models.PositiveBigIntegerField(default=0)
    unhandled = models.PositiveBigIntegerField(default=0)
    abnormal = models.PositiveBigIntegerField(default=0)
    crashed = models.PositiveBigIntegerField(default=0)
    #: Of the crashed ones: those that name their installation, and those of them that were not
    #: its first of the day.
    identified = models.PositiveBigIntegerField(db_default=0)
    repeated = models.PositiveBigIntegerField(db_default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "day", "app_version", "environment", "os_name", "os_version"],
                name="session_group",
            )
        ]
        indexes = [models.Index(fields=["project", "app_version", "day"], name="session_release")]


class Usage(Sessions):
    """A count of sessions that a team posted, for an app that reports none itself."""

    #: "212" for the version "2.4 (212)". The builds of a release are posted apart, and add up.
    build_number = models.CharField(max_length=100, blank=True)
    os_version = models.CharField(max_length=100, blank=True)
    sessions = models.PositiveBigIntegerField()
    #: Follows the ledger: see `releases.usage.count_crashes`.
    crashed = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "app_version", "day", "os_name", "os_version", "build_number"],
                name="usage_key",
            )
        ]
        indexes = [models.Index(fields=["project", "day"], name="usage_day")]


class SessionDay(Sessions):
    """A roll-up of `SessionCount` or of `Usage`, over OS versions and environments."""

    is_posted = models.BooleanField()
    # Signed, since an upsert that takes from one of them offers a negative number for insertion.
    sessions = models.BigIntegerField()
    unhandled = models.BigIntegerField(default=0)
    abnormal = models.BigIntegerField(default=0)
    crashed = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "app_version", "day", "os_name", "is_posted"],
                name="session_day_key",
            )
        ]
        indexes = [models.Index(fields=["project", "day"], name="session_day")]


class SeenSession(models.Model):
    """How a recent session was counted, so that its later updates do not count it again."""

    class Outcome(models.IntegerChoices):
        """The highest that was reported holds, so the order of updates does not matter."""

        #: It is running, or it exited.
        HEALTHY = 0
        #: Nothing caught an error, and the process ran on.
        UNHANDLED = 1
        #: It hung or was killed.
        ABNORMAL = 2
        CRASHED = 3

    #: A hash of the project and the sender's id. See also `releases.repeats`.
    id = models.BigIntegerField(primary_key=True)
    counter = models.ForeignKey(SessionCount, models.CASCADE, related_name="+")
    outcome = models.PositiveSmallIntegerField(choices=Outcome)

    def __str__(self) -> str:
        return f"Session {self.pk}"
