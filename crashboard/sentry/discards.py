"""Counting what was not kept or was refused, so that a team can see why a crash is absent."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from django.db import transaction
from django.db.models import Max, Sum
from django.utils import timezone

from crashboard.sentry.models import Discard
from ingest.counts.upsert import CountTable, new_totals
from ingest.models import Project
from symbols.base.commit_queue import CommitQueue

DAYS = 30


class Reason(StrEnum):
    HANDLED = "handled"
    MESSAGE = "message"
    SURVIVED = "survived"
    ATTACHMENT = "attachment"
    OTHER_ITEM = "other_item"
    MALFORMED = "malformed"
    OLD_SESSION = "old_session"
    SESSION_RATE = "session_rate"
    WRONG_KEY = "wrong_key"
    REVOKED_KEY = "revoked_key"
    BROKEN = "broken"
    TOO_LARGE = "too_large"
    CRASH_RATE = "crash_rate"
    STORED_BYTES = "stored_bytes"


LABELS = {
    Reason.HANDLED: "Handled errors",
    Reason.MESSAGE: "Messages",
    Reason.SURVIVED: "Errors that the app survived",
    Reason.ATTACHMENT: "Screenshots and other attachments",
    Reason.OTHER_ITEM: "Transactions, logs, replays and the like",
    Reason.MALFORMED: "Items that could not be read",
    Reason.OLD_SESSION: "Sessions that came too late",
    Reason.SESSION_RATE: "Sessions over the rate limit",
    Reason.WRONG_KEY: "Requests with a wrong or missing key",
    Reason.REVOKED_KEY: "Requests with a revoked key",
    Reason.BROKEN: "Requests that could not be read",
    Reason.TOO_LARGE: "Requests or crashes that were too large",
    Reason.CRASH_RATE: "Crashes over the rate limit",
    Reason.STORED_BYTES: "Crashes over the limit on stored bytes",
}
ADVICE = {
    Reason.OLD_SESSION: "The limit is CRASHBOARD_MAX_SESSION_AGE_DAYS.",
    Reason.SESSION_RATE: "Raise CRASHBOARD_MAX_DSN_SESSIONS_PER_MINUTE.",
    Reason.WRONG_KEY: "Compare the app's DSN with this project's.",
    Reason.TOO_LARGE: "The limit is CRASHBOARD_MAX_UPLOAD_BYTES.",
    Reason.CRASH_RATE: "Raise CRASHBOARD_MAX_DSN_CRASHES_PER_MINUTE.",
    Reason.STORED_BYTES: "Raise CRASHBOARD_MAX_DSN_BYTES_PER_HOUR.",
}
REFUSALS = frozenset(
    {
        Reason.WRONG_KEY,
        Reason.REVOKED_KEY,
        Reason.BROKEN,
        Reason.TOO_LARGE,
        Reason.CRASH_RATE,
        Reason.STORED_BYTES,
    }
)
_TABLE = CountTable(Discard, ("project_id", "day", "reason"))


@dataclass(frozen=True)
class Discarded:
    reason: Reason
    label: str
    #: A request got an error, so a crash may be lost. Otherwise an item was left out.
    is_refusal: bool
    count: int
    last_day: date

    @property
    def advice(self) -> str:
        return ADVICE.get(self.reason, "")


def recent(project: Project) -> list[Discarded]:
    """Sum the last `DAYS` days, most frequent first."""
    rows = Discard.objects.filter(project=project, day__gt=_last_forgotten_day())
    sums = rows.values_list("reason").annotate(total=Sum("count"), last_day=Max("day"))
    found = []
    for name, total, last_day in sums.order_by("-total", "reason"):
        reason = Reason(name)
        found.append(Discarded(reason, LABELS[reason], reason in REFUSALS, total, last_day))
    return found


def record(project_id: int, reasons: Counter[Reason]) -> None:
    if reasons:
        _queue.commit((project_id, reasons))


def sweep() -> None:
    Discard.objects.filter(day__lte=_last_forgotten_day()).delete()


def _last_forgotten_day() -> date:
    return timezone.now().date() - timedelta(DAYS)


def _write(batch: list[tuple[int, Counter[Reason]]]) -> None:
    today, totals = timezone.now().date(), new_totals()
    for project_id, reasons in batch:
        for reason, count in reasons.items():
            totals[project_id, today, reason.value].count += count
    with transaction.atomic():
        # Sorted, so that two web processes cannot deadlock.
        _TABLE.add({key: totals[key] for key in sorted(totals)})


_queue = CommitQueue(_write)
