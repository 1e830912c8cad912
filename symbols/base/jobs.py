"""A job queue in the database: workers lease rows, work on them and finish each exactly once."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django import db
from django.db import connection, models, transaction
from django.db.models import F, Min, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from symbols.base.outages import is_outage
from symbols.base.text import storable

logger = logging.getLogger(__name__)

#: Short, so that the rows of a killed worker are soon taken over. A live worker keeps renewing it.
LEASE_TIME = timedelta(seconds=10)
OUTAGE_PAUSE = timedelta(seconds=5)
#: How often a job is tried by itself before it is marked as failed.
MAX_ATTEMPTS = 3
#: A task frees its worker after this long, and the next task carries on.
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
    #: The token of the `Lease` that holds the row.
    claim = models.UUIDField(null=True, blank=True)
    #: When a worker may next take the row: the end of the lease while leased, null once done.
    due_at = models.DateTimeField(null=True, blank=True, default=timezone.now)
    #: When the job first became due. The first lease, which moves `due_at`, notes it if need be.
    queued_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="%(class)s_due"
            ),
            models.Index(
                fields=["queued_at"],
                condition=models.Q(queued_at__isnull=False),
                name="%(class)s_queued",
            ),
        ]

    def reserve_room_for_lease(self) -> None:
        """Make a new row as long as it will be while leased. No lease has the nil token.

        SQLite fills each page with new rows. If they then grow, it splits the page for good.
        """
        self.claim = uuid.UUID(int=0)
        self.queued_at = self.due_at


def failed_index(name: str) -> models.Index:
    """Let the metrics and `retry` find the failed jobs of a large table without reading it all."""
    failed = models.Q(status=Job.Status.FAILED.value)
    return models.Index(fields=["status"], condition=failed, name=f"{name}_failed")


J = TypeVar("J", bound=Job)


def due(jobs: QuerySet[J]) -> QuerySet[J]:
    return jobs.filter(due_at__lte=timezone.now())


def has_due(model: type[Job]) -> bool:
    """Workers ask this many times a second, where building the query would be most of the cost."""
    sql = f'SELECT 1 FROM "{model._meta.db_table}" WHERE "due_at" <= %s LIMIT 1'
    with connection.cursor() as cursor:
        cursor.execute(sql, [connection.ops.adapt_datetimefield_value(timezone.now())])
        return cursor.fetchone() is not None


def waiting_since(jobs: QuerySet[J]) -> datetime | None:
    """Return when the longest wait began, for a worker or for the end of an outage."""
    tried = jobs.filter(queued_at__isnull=False)
    starts = [
        due(jobs).aggregate(start=Min("due_at"))["start"],
        (due(tried) | tried.filter(detail=WAITING)).aggregate(start=Min("queued_at"))["start"],
    ]
    return min(filter(None, starts), default=None)


def requeue(jobs: QuerySet[J]) -> int:
    """Make jobs pending again. A worker that holds one of them loses its lease on it."""
    return jobs.update(
        status=Job.Status.PENDING,
        detail="",
        attempts=0,
        claim=None,
        due_at=timezone.now(),
        queued_at=None,
    )


def finish(jobs: QuerySet[J], status: Job.Status, detail: str = "") -> None:
    jobs.update(status=status, detail=detail, claim=None, due_at=None, queued_at=None)


@dataclass
class Lease(Generic[J]):
    """One worker's right to some jobs, which ends unless it is renewed."""

    token: uuid.UUID
    jobs: list[J]

    def rows(self, *jobs: J) -> QuerySet[J]:
        """Select the given jobs, or all of them, leaving out any that this lease has lost."""
        keys = [job.pk for job in jobs or self.jobs]
        return type(self.jobs[0])._default_manager.filter(pk__in=keys, claim=self.token)

    def still_held(self, *jobs: J) -> list[J]:
        """Lock and return the given jobs, or all, that nobody took over. Call it before writing."""
        keys = set(self.rows(*jobs).select_for_update().values_list("pk", flat=True))
        return [job for job in jobs or self.jobs if job.pk in keys]

    def release(self, *jobs: J, **changes: Any) -> None:
        """Put the given jobs, or all, back in the queue, without counting this attempt."""
        self.rows(*jobs).update(attempts=F("attempts") - 1, claim=None, **changes)

    def defer(self, *jobs: J) -> None:
        """Release the given jobs, or all, for a later try, because of an outage."""
        self.release(*jobs, detail=WAITING, due_at=timezone.now() + OUTAGE_PAUSE)


#: The leases that this process is working on, by token.
_running: dict[uuid.UUID, Lease[Any]] = {}
_stopping = threading.Event()


def drain(jobs: QuerySet[J], work: Callable[[Lease[J]], None], *, batch_size: int = 1) -> int:
    """Work on due jobs until none is left or the time is up, and return how many were leased.

    `work` does what is slow first. Then, in one transaction, it calls `still_held()`, writes the
    results of those jobs and finishes them.
    """
    leased = 0
    deadline = time.monotonic() + DRAIN_SECONDS
    while time.monotonic() < deadline:
        lease = _take_lease(jobs, batch_size)
        if lease is None:
            break
        leased += len(lease.jobs)
        try:
            with _renewing(lease):
                work(lease)
        except Exception as error:
            if is_outage(error):
                logger.warning("%s jobs wait for an outage to end: %s", jobs.model.__name__, error)
                _postpone(lease)
                break
            _record_failure(lease, error)
    return leased


def stop(grace_seconds: float) -> None:
    """End this process's work: lease no more jobs, and release those that do not finish in time."""
    _stopping.set()
    deadline = time.monotonic() + grace_seconds
    while _running and time.monotonic() < deadline:
        time.sleep(0.02)
    for lease in list(_running.values()):
        with suppress(db.Error):  # then the lease expires by itself
            lease.release(due_at=timezone.now())


def _take_lease(jobs: QuerySet[J], batch_size: int) -> Lease[J] | None:
    """Lease a batch of untried jobs, or one job that was tried before."""
    allowed_attempts = MAX_ATTEMPTS
    if batch_size > 1:
        allowed_attempts += 1  # The first attempt is in a batch, which another job may have failed.

    while not _stopping.is_set() and due(jobs).exists():
        with transaction.atomic():
            waiting = due(jobs).select_for_update(skip_locked=True, of=["self"]).order_by("due_at")
            rows = list(waiting.values("pk", "attempts", "claim", "detail")[:batch_size])
            if not rows:
                return None
            oldest = rows[0]
            if oldest["attempts"] >= allowed_attempts:
                reason = "its worker stopped" if oldest["claim"] else oldest["detail"]
                _give_up(jobs, oldest["pk"], reason)
                continue
            if oldest["attempts"]:
                keys = [oldest["pk"]]
            else:
                keys = [row["pk"] for row in rows if not row["attempts"]]
            token = uuid.uuid4()
            # The attempt is committed before the work, so a job that kills its worker is counted.
            jobs.filter(pk__in=keys).update(
                claim=token,
                attempts=F("attempts") + 1,
                queued_at=Coalesce("queued_at", "due_at"),
                due_at=timezone.now() + LEASE_TIME,
            )
        loaded = jobs.in_bulk(keys)
        if loaded:
            return Lease(token, [loaded[key] for key in keys if key in loaded])
    return None


def _give_up(jobs: QuerySet[J], key: Any, reason: str) -> None:
    finish(jobs.filter(pk=key), Job.Status.FAILED, f"Failed three times: {reason}")
    logger.error("%s %s failed three times and is set aside", jobs.model.__name__, key)


@contextmanager
def _renewing(lease: Lease[J]) -> Iterator[None]:
    """Keep renewing the lease from another thread while the block runs."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE_TIME.total_seconds() / 3):
            with suppress(db.Error):
                lease.rows().update(due_at=timezone.now() + LEASE_TIME)
            connection.close()

    threading.Thread(target=renew, name="lease", daemon=True).start()
    _running[lease.token] = lease
    try:
        yield
    finally:
        del _running[lease.token]
        done.set()


def _record_failure(lease: Lease[J], error: Exception) -> None:
    first, *others = lease.jobs
    # The error may quote one job's content, which the senders of the other jobs must not see.
    reason = "" if others else storable(f"{type(error).__name__}: {error}"[:500])
    if lease.rows().update(detail=reason, claim=None, due_at=timezone.now()):
        which = "batch" if others else first.pk
        logger.error("%s %s failed", type(first).__name__, which, exc_info=error)


def _postpone(lease: Lease[J]) -> None:
    """Release the jobs for a later try, first waiting for the database if that is what is down."""
    while True:
        try:
            lease.defer()
        except db.Error as error:
            if not is_outage(error):
                raise
            connection.close()
            time.sleep(1)
        else:
            return
