"""When a channel's alerts leave, and whether one by one or as a summary."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import QuerySet

from crashboard.alerts.models import Channel, Delivery, Event

#: More messages than this within `WINDOW` are a flood.
BURST = 10
WINDOW = timedelta(minutes=5)
#: A flood is over once no alert has come for this long.
QUIET = timedelta(seconds=15)
#: How long an alert waits for a flood to be over. After one summary, new issues wait a `WINDOW`.
MAX_HOLD = timedelta(seconds=40)
MAX_SUMMARY = 1_000
#: Once this many messages in a row wait for another try, the receiver counts as down. Until then
#: it may only choke on those, which must not hold up the others.
OUTAGE_MESSAGES = 3
MIN_PAUSE = timedelta(seconds=5)
MAX_PAUSE = timedelta(minutes=5)
GIVE_UP_AFTER = timedelta(days=3)


class Plan(NamedTuple):
    #: The alerts wait until then. None if they leave now.
    wait_until: datetime | None = None
    as_summary: bool = False


def plan(channel: Channel, unwritten: Sequence[Delivery], now: datetime) -> Plan:
    """Decide about the alerts that have no message yet, which are given oldest first."""
    if len(unwritten) >= MAX_SUMMARY:  # Also in an outage, so that rows do not pile up.
        return Plan(as_summary=True)
    if _is_down(channel):
        return Plan(wait_until=now + MAX_PAUSE)
    if len(unwritten) > 1 and all(alert.event == Event.ASSIGNED for alert in unwritten):
        return Plan(as_summary=True)  # They were assigned in one go.
    recent = _messages(channel).filter(written_at__gt=now - WINDOW)
    if recent.count() + len(unwritten) <= BURST:
        return Plan()
    only_new_issues = all(alert.event == Event.NEW for alert in unwritten)
    is_more_of_the_same = only_new_issues and recent.filter(event=Event.SUMMARY).exists()
    longest_wait = WINDOW if is_more_of_the_same else MAX_HOLD
    leaves_at = min(unwritten[-1].created_at + QUIET, unwritten[0].created_at + longest_wait)
    return Plan(wait_until=leaves_at) if leaves_at > now else Plan(as_summary=True)


def next_try(delivery: Delivery, now: datetime) -> datetime:
    """Pause for half as long as the message has been failing."""
    failing_for = now - (delivery.written_at or now)
    return now + min(max(failing_for / 2, MIN_PAUSE), MAX_PAUSE)


def _is_down(channel: Channel) -> bool:
    since = channel.delivered_at or channel.created_at
    failing = _messages(channel).filter(status=Delivery.Status.PENDING, written_at__gte=since)
    return failing.count() >= OUTAGE_MESSAGES


def _messages(channel: Channel) -> QuerySet[Delivery]:
    return channel.deliveries.exclude(event=Event.TEST)
