"""Where alerts go, and the jobs that take them there."""

import base64
import secrets
import uuid
from typing import Any

from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from crashboard.accounts.models import User
from ingest.models import Issue, Project
from symbols.base.jobs import Job

SECRET_PREFIX = "whsec_"
LAST_RESULTS = 5
#: How many deliveries `make_due` makes due.
MAX_MADE_DUE = 100


class Event(models.TextChoices):
    NEW = "new", "New issue"
    REGRESSED = "regressed", "Regression"
    SPIKE = "spike", "Spike"
    RELEASE_WORSE = "release_worse", "Worse release"
    # These go to one person.
    ASSIGNED = "assigned", "Assigned to you"
    MENTIONED = "mentioned", "You were mentioned"
    # These are about the channel itself.
    SUMMARY = "summary", "Summary"
    TEST = "test", "Test"


#: What a project's channel may ask for.
CHANNEL_EVENTS = [Event.NEW, Event.REGRESSED, Event.SPIKE, Event.RELEASE_WORSE]


def new_secret() -> str:
    """Return a signing key, written as Standard Webhooks prescribes."""
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


class ChannelQuerySet(models.QuerySet["Channel"]):
    def shared(self) -> "ChannelQuerySet":
        """Leave out the channels that carry one person's mail."""
        return self.filter(user=None)


class Channel(models.Model):
    """A chat room, mailbox or webhook that gets some of a project's alerts."""

    class Type(models.TextChoices):
        SLACK = "slack", "Slack"
        DISCORD = "discord", "Discord"
        TEAMS = "teams", "Teams"
        MATTERMOST = "mattermost", "Mattermost"
        MAIL = "mail", "Mail"
        WEBHOOK = "webhook", "Webhook"

    project = models.ForeignKey(Project, models.CASCADE, related_name="channels", db_index=False)
    #: Set on a channel that carries one person's mail, to whatever address the account has then.
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    type = models.CharField(max_length=10, choices=Type)
    name = models.CharField(max_length=100, blank=True)
    #: Whoever knows it can post to the room, so it is never shown or logged.
    url = models.TextField("URL", blank=True)
    email = models.EmailField("address", blank=True)
    #: Signs a webhook's requests.
    secret = models.CharField(max_length=100, blank=True, editable=False)
    events = models.JSONField(default=list)
    #: False once the receiver has answered 410 Gone, until a test gets through.
    is_enabled = models.BooleanField(default=True, editable=False)
    #: The receiver asked, with Retry-After, to be left alone until then.
    paused_until = models.DateTimeField(null=True, editable=False)
    #: When a message last got through.
    delivered_at = models.DateTimeField(null=True, editable=False)
    #: Tells a form that is sent again, as by a reload, from a new one.
    form_id = models.UUIDField(null=True, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = ChannelQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="channel_user")]

    def __str__(self) -> str:
        return self.name or self.email or f"{self.get_type_display()} {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.type == self.Type.WEBHOOK and not self.secret:
            self.secret = new_secret()
        super().save(*args, **kwargs)

    @property
    def recipient(self) -> str:
        """The address for mail. It is empty if the account has none, or is deactivated."""
        if self.user:
            return self.user.email if self.user.is_active else ""
        return self.email

    @property
    def event_labels(self) -> list[str]:
        return [Event(event).label for event in self.events]

    @property
    def is_paused(self) -> bool:
        return bool(self.paused_until and self.paused_until > timezone.now())

    @property
    def is_being_tested(self) -> bool:
        return self.deliveries.pending().filter(event=Event.TEST).exists()

    @property
    def backlog(self) -> int:
        return self.deliveries.pending().exclude(event=Event.TEST).count()

    @property
    def last_results(self) -> list["Delivery"]:
        """The messages that were tried last, without the alerts that wait for their turn."""
        unwritten = Q(status=Job.Status.PENDING, written_at=None) & ~Q(event=Event.TEST)
        newest_first = Coalesce("tried_at", "written_at", "created_at").desc()
        return list(self.deliveries.exclude(unwritten).order_by(newest_first)[:LAST_RESULTS])


class DeliveryQuerySet(models.QuerySet["Delivery"]):
    def pending(self) -> "DeliveryQuerySet":
        return self.filter(status=Job.Status.PENDING)

    def waiting(self) -> "DeliveryQuerySet":
        """Select the pending ones that no worker holds."""
        return self.pending().filter(claim=None)

    def finished(self) -> "DeliveryQuerySet":
        return self.exclude(status=Job.Status.PENDING)

    def make_due(self) -> None:
        """End the wait of the oldest. Each that gets through then does the same for the next."""
        oldest, now = self.waiting().values("pk")[:MAX_MADE_DUE], timezone.now()
        self.waiting().filter(pk__in=oldest, due_at__gt=now).update(due_at=now)


class Delivery(Job):
    """One message for one channel. In a flood, one of them becomes the summary of the others."""

    #: The `webhook-id` or Message-ID, by which a receiver drops a message that comes twice.
    message_id = models.UUIDField(default=uuid.uuid4, editable=False)
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries")
    created_at = models.DateTimeField(default=timezone.now)

    # What happened: see `announce.Alert`.
    event = models.CharField(max_length=16, choices=Event)
    issue = models.ForeignKey(Issue, models.CASCADE, null=True, blank=True, related_name="+")
    release = models.TextField(blank=True)
    note = models.TextField(blank=True)
    quote = models.TextField(blank=True)
    link = models.TextField(blank=True)
    data = models.JSONField(default=dict)

    # The message. It is written before the first try, so that every try sends the same.
    written_at = models.DateTimeField(null=True, blank=True)
    headline = models.CharField(max_length=200, blank=True)
    body = models.TextField(blank=True)

    #: Requests made. `attempts` counts only those that a worker did not see to their end.
    tries = models.PositiveIntegerField(default=0)
    tried_at = models.DateTimeField(null=True, blank=True)

    objects = DeliveryQuerySet.as_manager()

    class Meta(Job.Meta):
        ordering = ["pk"]
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return f"{self.get_event_display()} for {self.channel}"
