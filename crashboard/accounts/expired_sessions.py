"""Deleting expired sign-ins, which Django's `clearsessions` would do in one transaction."""

from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from symbols.base import turns

STEP_SESSIONS = 200


def sweep() -> None:
    expired = Session.objects.filter(expire_date__lt=timezone.now())

    def delete_some(_: None) -> bool:
        deleted, _by_model = Session.objects.filter(pk__in=expired[:STEP_SESSIONS]).delete()
        return deleted < STEP_SESSIONS

    turns.take_turns(transaction.atomic, delete_some)
