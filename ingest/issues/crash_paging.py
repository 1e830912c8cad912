"""Keyset pagination of an issue's crashes, by time and id."""

from django.db.models import QuerySet

from ingest.models import Crash

NEWEST_FIRST = ("-occurred_at", "-pk")


def latest(crashes: QuerySet[Crash]) -> Crash | None:
    """Return the newest crash with its stack. Its id comes from an index alone."""
    newest = crashes.order_by(*NEWEST_FIRST).values_list("pk", flat=True).first()
    return Crash.objects.with_stacks().filter(pk=newest).first() if newest else None


def older(crashes: QuerySet[Crash], than: Crash) -> QuerySet[Crash]:
    """Return the crashes before one, nearest first."""
    before = crashes.filter(occurred_at__lte=than.occurred_at)
    return before.exclude(occurred_at=than.occurred_at, pk__gte=than.pk).order_by(*NEWEST_FIRST)


def newer(crashes: QuerySet[Crash], than: Crash) -> QuerySet[Crash]:
    """Return the crashes after one, nearest first."""
    after = crashes.filter(occurred_at__gte=than.occurred_at)
    return after.exclude(occurred_at=than.occurred_at, pk__lte=than.pk).order_by(
        "occurred_at", "pk"
    )
