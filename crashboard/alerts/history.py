"""Keeping a channel's last results, and no more."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from crashboard.alerts.models import Channel, Delivery
from ingest.changes import STEP_ROWS
from symbols.base import turns
from symbols.base.batches import chunked
from symbols.base.jobs import finish

#: Enough for `pacing` to tell a flood.
KEPT = 20
KEPT_FOR = timedelta(days=30)
RESTORED = "It came from a backup, and may have been sent before."


def trim(channel: Channel) -> None:
    finished = channel.deliveries.finished()
    older_ids = list(finished.order_by("-pk").values_list("pk", flat=True)[KEPT:][:STEP_ROWS])
    if older_ids:
        finished.filter(pk__in=older_ids).delete()


def delete_old() -> None:
    old = Delivery.objects.finished().filter(created_at__lt=timezone.now() - KEPT_FOR)
    steps = chunked(list(old.values_list("pk", flat=True)), STEP_ROWS)
    turns.for_each(transaction.atomic, steps, lambda _, ids: old.filter(pk__in=ids).delete())


def cancel_unsent() -> None:
    """The installation that a backup was made of has sent these since, or they are stale."""
    finish(Delivery.objects.pending(), Delivery.Status.REJECTED, RESTORED)
