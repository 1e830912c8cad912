"""The database as a work list: rows that workers claim, work on and finish exactly once.

All three packages keep jobs, so the mechanism lives on the lowest floor.
"""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Generic, TypeVar

from django.db import Error as DatabaseError
from django.db import connection, models, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from symbols.base.errors import is_outage

logger = logging.getLogger(__name__)

#: Short, so that the rows of a killed worker wait little. A live worker keeps renewing it.
LEASE_TIME = timedelta(seconds=10)
OUTAGE_PAUSE = timedelta(seconds=5)
#: Besides the first attempt at a row in a batch, whose failure may be another row's fault.
MAX_ATTEMPTS = 3
#: A task hands its worker back after this long, and the next one carries on.
DRAIN_SECONDS = 30
#: A job's detail is shown to its sender, so the cause, which names hosts, goes only to the log.
WAITING = "The database or the storage is unavailable. This will be tried again."


class Job(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending"
        PROCESSED = "processed"
        REJECTED = "rejected"
        FAILED = "failed"

    status = models.CharField(max_length=9, choices=Status, default=Status.PENDING)
    detail = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.UUIDField(null=True, blank=True)
    #: When a worker may next take the row: the end of the lease while claimed, null once done.
    due_at = models.DateTimeField(null=True, blank=True, default=timezone.now)

    class Meta:
        abstract = True
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="%(class)s_due"
            )
        ]


def failed_index(name: str) -> models.Index:
    """Let the metrics and `retry` find the failed jobs of a large table without reading it all."""
    failed = models.Q(status=Job.Status.FAILED.value)
    return models.Index(fields=["status"], condition=failed, name=f"{name}_failed")


J = TypeVar("J", bound=Job)


def due(jobs: QuerySet[J]) -> QuerySet[J]:
    return jobs.filter(due_at__lte=timezone.now())


def requeue(jobs: QuerySet[J]) -> int:
    """Make jobs pending again. A worker that holds one of them loses its claim."""
    return jobs.update(
        status=Job.Status.PENDING, detail="", attempts=0, claim=None, due_at=timezone.now()
    )


def finish(jobs: QuerySet[J], status: Job.Status, detail: str = "") -> None:
    jobs.update(status=status, detail=detail, claim=None, due_at=None)


@dataclass
class Lease(Generic[J]):
    """A lease on some jobs."""

    token: uuid.UUID
    jobs: list[J]

    def rows(self, *jobs: J) -> QuerySet[J]:
        """Select the given jobs, or all of them, as far as this claim still holds them."""
        keys = [job.pk for job in jobs or self.jobs]
        return type(self.jobs[0])._default_manager.filter(pk__in=keys, claim=self.token)

    def still_held(self) -> list[J]:
        """Lock and return the jobs that nobody took over. Call it in the final transaction."""
        keys = set(self.rows().select_for_update().values_list("pk", flat=True))
        return [job for job in self.jobs if job.pk in keys]


_in_hand: dict[uuid.UUID, Lease[Any]] = {}
_stopping = threading.Event()


def drain(jobs: QuerySet[J], work: Callable[[Lease[J]], None], *, batch_size: int = 1) -> int:
    """Work on due jobs until none is left or the time is up, and return how many were claimed.

    `work` does what is slow first. Then, in one transaction, it calls `still_held()`, writes the
    results of those jobs and finishes them.
    """
    claimed = 0
    deadline = time.monotonic() + DRAIN_SECONDS
    while time.monotonic() < deadline and (claim := _claim(jobs, batch_size)):
        claimed += len(claim.jobs)
        try:
            with _holding(claim):
                work(claim)
        except Exception as error:
            if is_outage(error):
                logger.warning("%s jobs wait for an outage to end: %s", jobs.model.__name__, error)
                _wait_out(claim)
                break
            _note_failure(claim, error)
    return claimed


def stop(grace_seconds: float) -> None:
    """End this process's work: claim no more, and hand back what does not finish in time."""
    _stopping.set()
    deadline = time.monotonic() + grace_seconds
    while _in_hand and time.monotonic() < deadline:
        time.sleep(0.02)
    for claim in list(_in_hand.values()):
        with suppress(DatabaseError):  # then its lease runs out
            _refund(claim, due_at=timezone.now())


def _claim(jobs: QuerySet[J], batch_size: int) -> Lease[J] | None:
    """Lease a batch of untried jobs, or one job that was tried before."""
    while not _stopping.is_set() and due(jobs).exists():
        with transaction.atomic():
            waiting = due(jobs).select_for_update(skip_locked=True, of=["self"]).order_by("due_at")
            found = list(waiting.values_list("pk", "attempts", "claim", "detail")[:batch_size])
            if not found:
                return None
            key, attempts, abandoned, detail = found[0]
            if attempts >= MAX_ATTEMPTS + (batch_size > 1):
                reason = "its worker stopped" if abandoned else detail
                finish(jobs.filter(pk=key), Job.Status.FAILED, f"Failed three times: {reason}")
                logger.error("%s %s failed three times and is set aside", jobs.model.__name__, key)
                continue
            keys = [key] if attempts else [row[0] for row in found if not row[1]]
            token = uuid.uuid4()
            # The attempt is committed before the work, so a job that kills its worker is counted.
            jobs.filter(pk__in=keys).update(
                claim=token, attempts=F("attempts") + 1, due_at=timezone.now() + LEASE_TIME
            )
        loaded = jobs.in_bulk(keys)
        if loaded:
            return Lease(token, [loaded[key] for key in keys if key in loaded])
    return None


@contextmanager
def _holding(claim: Lease[J]) -> Iterator[None]:
    """Keep renewing the lease."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE_TIME.total_seconds() / 3):
            with suppress(DatabaseError):
                claim.rows().update(due_at=timezone.now() + LEASE_TIME)
            connection.close()

    threading.Thread(target=renew, name="lease", daemon=True).start()
    _in_hand[claim.token] = claim
    try:
        yield
    finally:
        del _in_hand[claim.token]
        done.set()


def _note_failure(claim: Lease[J], error: Exception) -> None:
    first, *others = claim.jobs
    # The error may quote one job's content, which is not for the senders of the others.
    reason = "" if others else f"{type(error).__name__}: {error}"[:500]
    reason = reason.replace("\0", "").encode(errors="replace").decode()
    if claim.rows().update(detail=reason, claim=None, due_at=timezone.now()):
        which = "batch" if others else first.pk
        logger.error("%s %s failed", type(first).__name__, which, exc_info=error)


def _wait_out(claim: Lease[J]) -> None:
    """Put the jobs off, waiting for the database if that is what went down."""
    while True:
        try:
            return _refund(claim, detail=WAITING, due_at=timezone.now() + OUTAGE_PAUSE)
        except DatabaseError as error:
            if not is_outage(error):
                raise
            connection.close()
            time.sleep(1)


def _refund(claim: Lease[J], **changes: Any) -> None:
    claim.rows().update(attempts=F("attempts") - 1, claim=None, **changes)
