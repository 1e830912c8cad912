import secrets
import uuid
from datetime import UTC, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils.timezone import now

from crashboard.accounts.models import User
from ingest.models import Project
from ingest.models.projects import validate_timezone
from symbols.base.jobs import Job

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def new_token() -> str:
    return secrets.token_urlsafe(24)


def paused() -> Q:
    """Select the subscriptions of deactivated accounts, and those to an address only they have."""
    accounts = User.objects.filter(email__iexact=OuterRef("email"))
    is_abandoned = Exists(accounts.filter(is_active=False)) & ~Exists(
        accounts.filter(is_active=True)
    )
    return Q(user__is_active=False) | is_abandoned


class Subscription(models.Model):
    """An address that gets a project's digests."""

    class Every(models.TextChoices):
        HOURLY = "hourly"
        DAILY = "daily"
        WEEKLY = "weekly"

    project = models.ForeignKey(
        Project, models.CASCADE, related_name="subscriptions", db_index=False
    )
    #: Null for an address without an account, such as a mailing list.
    user = models.ForeignKey(
        User, models.CASCADE, null=True, blank=True, related_name="subscriptions"
    )
    email = models.EmailField("address")
    every = models.CharField("how often", max_length=6, choices=Every, default=Every.DAILY)
    weekday = models.PositiveSmallIntegerField("day", choices=list(enumerate(WEEKDAYS)), default=0)
    hour = models.PositiveSmallIntegerField(
        "time", choices=[(hour, f"{hour:02}:00") for hour in range(24)], default=8
    )
    timezone = models.CharField(
        "time zone", max_length=64, default="UTC", validators=[validate_timezone]
    )
    #: The secret in the link that unsubscribes.
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)

    #: News up to this `Project.take_serials` has been put into a digest, or is older than the row.
    watermark = models.PositiveBigIntegerField(editable=False)
    next_at = models.DateTimeField(editable=False, db_index=True)
    #: Since when it has been due, but waiting for a regroup to end.
    held_since = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["email"]
        constraints = [
            models.UniqueConstraint(fields=["project", "email"], name="subscription_email"),
            models.UniqueConstraint(fields=["project", "user"], name="subscription_user"),
        ]

    def __str__(self) -> str:
        return self.email

    def save(self, **options: Any) -> None:
        if self._state.adding:
            self.watermark = self.project.latest_serial()
            self.next_at = self.time_after(now())
        super().save(**options)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def schedule(self) -> str:
        if self.every == self.Every.HOURLY:
            return "every hour"
        day = WEEKDAYS[self.weekday] if self.every == self.Every.WEEKLY else "day"
        return f"every {day} at {self.hour:02}:00 ({self.timezone})"

    @property
    def is_paused(self) -> bool:
        return Subscription.objects.filter(paused(), pk=self.pk).exists()

    @property
    def is_sending(self) -> bool:
        return self.digests.filter(status=Digest.Status.PENDING).exists()

    @property
    def problem(self) -> "Digest | None":
        """The latest mail that was tried, unless it went out."""
        tried = (digest for digest in self.digests.all() if digest.tried_at)
        latest = max(tried, key=lambda digest: digest.tried_at or now(), default=None)
        return (
            latest if latest and latest.detail and latest.status != Job.Status.PROCESSED else None
        )

    def time_after(self, moment: datetime) -> datetime:
        """Return the first time on the schedule after `moment`.

        An hour that the clocks skip counts as the next one, and one that they repeat counts once.
        """
        local = moment.astimezone(self.zone)
        if self.every == self.Every.HOURLY:
            this_hour = local.replace(minute=0, second=0, microsecond=0)
            return this_hour.astimezone(UTC) + timedelta(hours=1)
        days = (local.date() + timedelta(days=ahead) for ahead in range(8))
        times = (
            datetime.combine(day, time(self.hour), self.zone).astimezone(UTC)
            for day in days
            if self.every == self.Every.DAILY or day.weekday() == self.weekday
        )
        return next(candidate for candidate in times if candidate > moment)


class Digest(Job):
    """One mail to send: the news whose serials lie above `after`, up to and including `through`.

    It is written when it leaves, so one that waited out an outage is still up to date.
    """

    #: Makes the Message-ID, by which mail clients drop a copy that a killed worker sent twice.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="digests")
    after = models.PositiveBigIntegerField()
    through = models.PositiveBigIntegerField()
    #: Asked for on the settings page. It announces nothing: the next digest repeats its news.
    is_test = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=now)
    tried_at = models.DateTimeField(null=True, blank=True)
    #: What the mail held when it was last tried, such as "3 new signatures".
    summary = models.CharField(max_length=200, blank=True)

    class Meta(Job.Meta):
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"Digest to {self.subscription}"
