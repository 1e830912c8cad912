"""Queueing alerts. Rows are written in the caller's transaction, and a worker sends them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from crashboard.accounts.models import User
from crashboard.alerts.models import Channel, Delivery, Event
from ingest.models import Issue, Project
from symbols.base.text import storable, truncated

MAX_TEXT = 2_000


@dataclass(frozen=True, slots=True)
class Alert:
    """Something that happened. Its texts are plain: each channel makes them safe in its own way."""

    event: Event
    #: A message gives its title, counts and OS versions as they are when it leaves.
    issue: Issue | None = None
    #: The app version that this is about.
    release: str = ""
    #: The evidence, in a sentence: "400 crashes in 10 minutes, where 3 were expected."
    note: str = ""
    #: A person's words, which mail shows with their line breaks.
    quote: str = ""
    #: The absolute URL of the page to open, if that is not the issue's.
    link: str = ""
    #: JSON that joins `issue` in a webhook's `data`.
    data: Mapping[str, Any] = field(default_factory=dict)
    #: When it happened, if that was before now. A channel that was added since is not told.
    happened_at: datetime | None = None


def announce(project: Project, alerts: Iterable[Alert]) -> None:
    """Queue each alert for every channel of the project that asked for its event."""
    channels = list(project.channels.shared().filter(is_enabled=True))
    deliveries = []
    for alert in alerts:
        for channel in channels:
            is_history = alert.happened_at and alert.happened_at < channel.created_at
            if alert.event in channel.events and not is_history:
                deliveries.append(_delivery(channel, alert))
    Delivery.objects.bulk_create(deliveries)


def tell(project: Project, user: User, alerts: Iterable[Alert]) -> None:
    """Queue mail to one person. Many alerts at once become one summary, as in any channel."""
    channel, _ = project.channels.get_or_create(user=user, defaults={"type": Channel.Type.MAIL})
    Delivery.objects.bulk_create(_delivery(channel, alert) for alert in alerts)


def queue_test(channel: Channel) -> None:
    """Send a test message, in place of any that is still waiting."""
    channel.deliveries.pending().filter(event=Event.TEST).delete()
    Delivery.objects.create(channel=channel, event=Event.TEST)


def _delivery(channel: Channel, alert: Alert) -> Delivery:
    return Delivery(
        channel=channel,
        event=alert.event,
        issue=alert.issue,
        release=_stored(alert.release),
        note=_stored(alert.note),
        quote=_stored(alert.quote),
        link=alert.link,
        data=dict(alert.data),
    )


def _stored(text: str) -> str:
    return storable(truncated(text, MAX_TEXT))
