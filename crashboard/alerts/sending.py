"""Working on one channel's deliveries, and deciding what each outcome means."""

import logging
from datetime import datetime

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from crashboard.alerts import history, pacing, writing
from crashboard.alerts.messages import mail, webhook
from crashboard.alerts.models import Channel, Delivery, Event
from crashboard.alerts.transport import http, smtp
from crashboard.alerts.transport.outcome import Outcome, Result
from symbols.base.jobs import Job, Lease, drain, due, finish

logger = logging.getLogger(__name__)

TURNED_OFF = "The channel is turned off."
NO_ADDRESS = "The account has no address, or is deactivated."
TOO_OLD = f"Given up after {pacing.GIVE_UP_AFTER.days} days."


def send_due(channel_id: int) -> None:
    """Work on the channel's due deliveries, oldest first, until none is left."""
    deliveries = Delivery.objects.filter(channel=channel_id)
    loaded = deliveries.select_related("channel__project", "channel__user", "issue__project")
    while oldest := due(deliveries).values_list("pk", flat=True).first():
        if not drain(loaded.filter(pk=oldest), _work_on):
            return


def _work_on(lease: Lease[Delivery]) -> None:
    (delivery,) = lease.jobs
    if delivery.event == Event.TEST:  # An admin is waiting for it, whatever the channel's state.
        is_ready = writing.write(lease, [delivery])
    elif reason := _why_never(delivery):
        _finish(lease, Delivery.Status.REJECTED, reason)
        return
    else:
        is_ready = _prepare(lease)
    if is_ready:
        _record(lease, _send(delivery))


def _why_never(delivery: Delivery) -> str:
    channel = delivery.channel
    if not channel.is_enabled:
        return TURNED_OFF
    if channel.type == Channel.Type.MAIL and not channel.recipient:
        return NO_ADDRESS
    if timezone.now() - delivery.created_at > pacing.GIVE_UP_AFTER:
        return f"{TOO_OLD} {delivery.detail}".strip()
    return ""


def _prepare(lease: Lease[Delivery]) -> bool:
    """Write the message if it has none yet, and tell whether it may leave now."""
    (delivery,) = lease.jobs
    channel, now = delivery.channel, timezone.now()
    if channel.paused_until and channel.is_paused:
        _hold(lease, channel.paused_until)
        return False
    if delivery.written_at:
        return True
    alerts = writing.unwritten_alerts(channel, delivery)
    if delivery not in alerts:
        return False
    plan = pacing.plan(channel, alerts, now)
    if plan.wait_until:
        _hold(lease, plan.wait_until)
        return False
    if not writing.write(lease, alerts if plan.as_summary else [delivery]):
        lease.release(due_at=now)
        return False
    return True


def _hold(lease: Lease[Delivery], until: datetime) -> None:
    """Let this delivery wait, and with it the alerts that would be told the same."""
    lease.release(due_at=until, queued_at=None)
    waiting = lease.jobs[0].channel.deliveries.waiting().exclude(event=Event.TEST)
    behind = due(waiting.filter(written_at=None))
    behind.filter(pk__in=behind.values("pk")[: pacing.MAX_SUMMARY]).update(due_at=until)


def _send(delivery: Delivery) -> Outcome:
    channel = delivery.channel
    if channel.type == Channel.Type.MAIL:
        return smtp.send(mail.compose(delivery))
    headers, query = {}, {}
    if channel.type == Channel.Type.WEBHOOK:
        headers = webhook.signed_headers(delivery, timezone.now())
    if channel.type == Channel.Type.DISCORD:
        query = {"wait": "true"}  # Otherwise it answers before it knows that it takes the message.
    return http.post(channel.url, delivery.body, headers, query)


def _record(lease: Lease[Delivery], outcome: Outcome) -> None:
    (delivery,) = lease.jobs
    now = timezone.now()
    if outcome.result is not Result.SENT:
        logger.warning("An alert did not reach channel %s: %s", delivery.channel_id, outcome.detail)
    with transaction.atomic():
        _update_channel(delivery.channel, outcome, now)
        lease.rows().update(tries=F("tries") + 1, tried_at=now)
        if outcome.result is Result.SENT:
            _finish(lease, Delivery.Status.PROCESSED, outcome.detail)
        elif outcome.result is Result.NOT_NOW and delivery.event != Event.TEST:
            due_at = max(pacing.next_try(delivery, now), now + outcome.retry_after)
            # A receiver's outage costs no attempt, and is no sign of ill health in Crashboard.
            lease.release(detail=outcome.detail, due_at=due_at, queued_at=None)
        else:
            _finish(lease, Delivery.Status.REJECTED, outcome.detail)


def _update_channel(channel: Channel, outcome: Outcome, now: datetime) -> None:
    # An outcome says nothing about a URL that an admin has entered since.
    row = Channel.objects.filter(pk=channel.pk, url=channel.url)
    if outcome.result is Result.SENT:
        row.update(is_enabled=True, paused_until=None, delivered_at=now)
        channel.deliveries.make_due()
    elif outcome.result is Result.GONE:
        row.update(is_enabled=False, paused_until=None)
        channel.deliveries.make_due()
    elif outcome.retry_after:
        row.update(paused_until=now + outcome.retry_after)


def _finish(lease: Lease[Delivery], status: Job.Status, detail: str) -> None:
    lease.rows().update(body="", quote="")  # They may cite an issue that is deleted later.
    finish(lease.rows(), status, detail)
    history.trim(lease.jobs[0].channel)
