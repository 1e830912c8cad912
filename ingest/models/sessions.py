"""Counters of an app's sessions. There are a thousand for each crash, so none is kept whole."""

from django.db import models

from ingest.models.projects import Project


class SessionCount(models.Model):
    """The sessions that started on one day, in one release on one OS. An unknown text is ""."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    app_version = models.CharField(max_length=100, blank=True)
    #: Such as "production". Crashes have it as the tag `environment`.
    environment = models.CharField(max_length=100, blank=True)
    os_name = models.CharField(max_length=100, blank=True)
    os_version = models.CharField(max_length=100, blank=True)
    #: All of them, with the three kinds below, of which a session is at most one.
    sessions = models.PositiveBigIntegerField(default=0)
    unhandled = models.PositiveBigIntegerField(default=0)
    abnormal = models.PositiveBigIntegerField(default=0)
    crashed = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "day", "app_version", "environment", "os_name", "os_version"],
                name="session_group",
            )
        ]

    def __str__(self) -> str:
        return f"{self.sessions} sessions of {self.app_version} on {self.day}"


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

    #: A hash of the project and the sender's id.
    id = models.BigIntegerField(primary_key=True)
    counter = models.ForeignKey(SessionCount, models.CASCADE, related_name="+")
    outcome = models.PositiveSmallIntegerField(choices=Outcome)

    def __str__(self) -> str:
        return f"Session {self.pk}"
