"""Turning subscriptions that are due into digests to send."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from crashboard.digests.mail.sections import collect_sections
from crashboard.digests.models import Digest, Subscription, paused
from ingest.models import Project
from ingest.traces.outdated import is_up_to_date

#: How long a digest waits for a regroup, which may still rename or join what it would announce.
MAX_HOLD = timedelta(minutes=15)
#: How many finished mails a subscription remembers.
HISTORY = 10


def schedule_due() -> None:
    """Make a digest for each due subscription that has news. Any number may run at once."""
    for project in Project.objects.filter(pk__in=due().values("project")):
        waiting = due().filter(project=project)
        if not is_up_to_date(project):
            waiting.filter(held_since=None).update(held_since=timezone.now())
            waiting = waiting.filter(held_since__lte=timezone.now() - MAX_HOLD)
        for pk in waiting.values_list("pk", flat=True):
            _schedule(pk)


def due() -> QuerySet[Subscription]:
    """Return the subscriptions that are due, except those that still have an unsent digest."""
    unsent = Digest.objects.filter(
        subscription=OuterRef("pk"), status=Digest.Status.PENDING, is_test=False
    )
    subscriptions = Subscription.objects.filter(~Exists(unsent), next_at__lte=timezone.now())
    return subscriptions.exclude(paused())


def draft(subscription: Subscription, *, is_test: bool = False) -> Digest:
    """Return, unsaved, the digest that would be sent now."""
    latest = subscription.project.latest_serial()
    after = subscription.watermark if subscription.pk else latest
    return Digest(subscription=subscription, after=after, through=latest, is_test=is_test)


def queue_test(subscription: Subscription) -> None:
    """Send a test mail, in place of any that is still waiting."""
    subscription.digests.filter(is_test=True, status=Digest.Status.PENDING).delete()
    _add(draft(subscription, is_test=True))


def make_due(digests: QuerySet[Digest]) -> None:
    """End the pause of digests that wait for another try."""
    digests.filter(status=Digest.Status.PENDING, claim=None).update(due_at=timezone.now())


def _schedule(subscription_id: int) -> None:
    subscription = due().filter(pk=subscription_id).first()
    if not subscription:
        return
    digest = draft(subscription)
    has_news = collect_sections(subscription.project, digest.after, digest.through)
    with transaction.atomic():
        # Looked up again under the lock, which another scheduler may have had first.
        row = due().filter(pk=subscription_id, watermark=digest.after)
        if not row.select_for_update(of=["self"]).first():
            return
        row.update(
            watermark=digest.through,
            next_at=subscription.time_after(timezone.now()),
            held_since=None,
        )
        if has_news:
            _add(digest)


def _add(digest: Digest) -> None:
    digest.save()
    history = digest.subscription.digests.filter(
        status__in=[Digest.Status.PROCESSED, Digest.Status.REJECTED]
    )
    history.filter(pk__in=list(history.values_list("pk", flat=True)[HISTORY:])).delete()
