"""Counting what was not kept or was refused, so that a team can see why a crash is absent."""

from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from django.db.models import Max, Sum
from django.utils import timezone

from crashboard.sentry.models import Discard
from ingest.models import Project

DAYS = 30


class Reason(StrEnum):
    HANDLED = "handled"
    MESSAGE = "message"


LABELS = {Reason.HANDLED: "Handled errors", Reason.MESSAGE: "Messages"}
REFUSALS: frozenset[Reason] = frozenset()


@dataclass(frozen=True)
class Discarded:
    reason: Reason
    label: str
    #: A whole request got an error, so a crash may be lost. Otherwise an item was left out.
    is_refusal: bool
    count: int
    last_day: date


def recent(project: Project) -> list[Discarded]:
    """Sum the last `DAYS` days, most frequent first."""
    rows = Discard.objects.filter(project=project, day__gt=timezone.now().date() - timedelta(DAYS))
    sums = rows.values_list("reason").annotate(total=Sum("count"), last_day=Max("day"))
    found = []
    for name, total, last_day in sums.order_by("-total", "reason"):
        reason = Reason(name)
        found.append(Discarded(reason, LABELS[reason], reason in REFUSALS, total, last_day))
    return found
