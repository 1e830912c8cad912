"""Handing digests to the mail server, and deciding what each kind of failure means."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail import get_connection
from django.db import transaction
from django.utils import timezone

from crashboard.digests.mail import smtp_errors
from crashboard.digests.mail.message import DigestMail
from crashboard.digests.models import Digest, Subscription
from symbols.base.jobs import Lease, drain, due, finish

logger = logging.getLogger(__name__)

WRITTEN_TO_FILE = "Written to a file"
MIN_PAUSE = timedelta(seconds=5)
MAX_PAUSE = timedelta(minutes=10)


def send_pending() -> int:
    return drain(Digest.objects.select_related("subscription__project", "subscription__user"), send)


def send(lease: Lease[Digest]) -> None:
    (digest,) = lease.jobs
    lease.rows().update(tried_at=timezone.now())
    mail = DigestMail(digest)
    # Since it was scheduled, its news may have been ignored, deleted or joined to a known issue.
    if not (mail.summary or digest.is_test) or digest.subscription.is_paused:
        lease.rows().delete()
        return
    lease.rows().update(summary=mail.summary)

    connection = get_connection()
    try:
        connection.open()
    except OSError as error:
        _postpone_all(lease, f"Could not connect to the mail server: {smtp_errors.reason(error)}")
    else:
        mail.connection = connection
        _deliver(lease, mail)
    finally:
        # A server that took the mail and then drops the connection has still taken it.
        with suppress(OSError):
            connection.close()


def _deliver(lease: Lease[Digest], mail: DigestMail) -> None:
    try:
        mail.send()
    except OSError as error:
        reason = smtp_errors.reason(error)
        if smtp_errors.is_final(error):
            _reject(lease, f"The mail server refused the mail to {mail.to[0]}: {reason}")
        else:
            _postpone(lease, f"The mail could not be sent yet: {reason}")
    else:
        detail = "" if settings.CRASHBOARD_MAIL_IS_SET_UP else WRITTEN_TO_FILE
        finish(lease.rows(), Digest.Status.PROCESSED, detail)


def _reject(lease: Lease[Digest], detail: str) -> None:
    """Give up on this mail, and leave its news for the subscriber's next one."""
    logger.warning("%s", detail)
    with transaction.atomic():
        for digest in lease.still_held():
            if not digest.is_test:
                Subscription.objects.filter(
                    pk=digest.subscription_id, watermark=digest.through
                ).update(watermark=digest.after)
            finish(lease.rows(), Digest.Status.REJECTED, detail)


def _postpone(lease: Lease[Digest], detail: str) -> None:
    """Try again later. An outage costs no attempt."""
    logger.warning("%s", detail)
    lease.release(detail=detail, due_at=_next_try(lease.jobs[0]), queued_at=None)


def _postpone_all(lease: Lease[Digest], detail: str) -> None:
    """Spare every other digest its own wait for the same dead server."""
    _postpone(lease, detail)
    waiting = due(Digest.objects.filter(claim=None))
    for digest in waiting:
        waiting.filter(pk=digest.pk).update(
            detail=detail, tried_at=timezone.now(), due_at=_next_try(digest)
        )


def _next_try(digest: Digest) -> datetime:
    """Pause for half as long as the digest has waited so far."""
    now = timezone.now()
    return now + min(max((now - digest.created_at) / 2, MIN_PAUSE), MAX_PAUSE)
