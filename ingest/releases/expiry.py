"""Forgetting the ids of old sessions. Their counters stay, as the ledger of crashes does."""

from datetime import date, timedelta
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from ingest.models import SeenSession, SessionCount
from symbols.base import turns

STEP_SESSIONS = 200


def first_open_day() -> date:
    """Sessions of earlier days are no longer counted, since a repeat would not be recognised."""
    return timezone.now().date() - timedelta(settings.CRASHBOARD_MAX_SESSION_AGE_DAYS)


def sweep() -> None:
    # A day later, so that a request that is under way at midnight still finds its session.
    closed = SessionCount.objects.filter(day__lt=first_open_day() - timedelta(1))
    with_ids = closed.filter(Exists(SeenSession.objects.filter(counter=OuterRef("pk"))))
    for counter_id in list(with_ids.values_list("pk", flat=True)):
        turns.take_turns(transaction.atomic, partial(_forget_some, counter_id))


def _forget_some(counter_id: int, _: None) -> bool:
    some = SeenSession.objects.filter(counter=counter_id)[:STEP_SESSIONS]
    deleted, _by_model = SeenSession.objects.filter(pk__in=some).delete()
    return deleted < STEP_SESSIONS
