"""Turning alerts into the message that every try will send."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from crashboard.alerts import pacing
from crashboard.alerts.messages import chat, content, mail, webhook
from crashboard.alerts.models import Channel, Delivery, Event
from symbols.base.jobs import Lease


def unwritten_alerts(channel: Channel, leased: Delivery) -> list[Delivery]:
    """Return the alerts that have no message yet, oldest first, and delete any that are void."""
    rows = channel.deliveries.pending().filter(written_at=None).exclude(event=Event.TEST)
    others = rows.waiting().select_related("issue__project")[: pacing.MAX_SUMMARY - 1]
    alerts, void_ids = [], []
    for alert in sorted([leased, *others], key=lambda alert: alert.pk):
        if _is_void(alert):
            void_ids.append(alert.pk)
        else:
            alert.issue = alert.issue.survivor() if alert.issue else None
            alerts.append(alert)
    if void_ids:
        rows.filter(pk__in=void_ids).delete()
    return alerts


def write(lease: Lease[Delivery], alerts: Sequence[Delivery]) -> bool:
    """Store the message about these alerts in the leased row, which replaces the others.

    Return False, with nothing changed, if another worker has taken one of them meanwhile.
    """
    (delivery,) = lease.jobs
    message = content.describe(alerts)
    fields = {
        "headline": message.headline,
        "body": _body(delivery.channel, alerts, message),
        "written_at": timezone.now(),
    }
    if len(alerts) > 1:
        fields |= {"event": Event.SUMMARY, "issue": None, "created_at": alerts[-1].created_at}
    other_ids = [alert.pk for alert in alerts if alert != delivery]
    with transaction.atomic():
        others = Delivery.objects.waiting().filter(pk__in=other_ids, written_at=None)
        locked_ids = others.select_for_update(skip_locked=True).values_list("pk")
        if len(locked_ids) < len(other_ids) or not lease.rows().update(**fields):
            return False
        others.delete()
    for name, value in fields.items():
        setattr(delivery, name, value)
    return True


def _is_void(alert: Delivery) -> bool:
    """An issue that was deleted is no news, nor is a new one that proved to be part of another."""
    if not alert.issue:
        return False
    return alert.issue.is_deleted or (alert.event == Event.NEW and bool(alert.issue.merged_into_id))


def _body(channel: Channel, alerts: Sequence[Delivery], message: content.Message) -> str:
    if channel.type == Channel.Type.WEBHOOK:
        return webhook.body(alerts)
    if channel.type == Channel.Type.MAIL:
        return mail.body(channel, message)
    return chat.body(channel.type, message)
