"""The queue of changes: the code that carries out each kind, and how they share a worker."""

import time

from django.db.models import QuerySet
from django.utils import timezone

from crashboard import demo
from ingest import changes
from ingest.issues import update_crashes
from ingest.issues.variants import moves
from ingest.maintenance import (
    delete,
    delete_project,
    index_texts,
    recount,
    recount_installs,
    retention,
)
from ingest.models import Change
from symbols.base.jobs import Lease, drain, requeue

#: The other kinds are apart, since they do slow work between their transactions.
STEPS: dict[str, changes.Step] = {
    Change.Kind.UPDATE_CRASHES: update_crashes.step,
    Change.Kind.SPLIT: moves.step,
    Change.Kind.DELETE_ISSUE: delete.step,
    Change.Kind.DELETE_PROJECT: delete_project.step,
    Change.Kind.RETENTION: retention.step,
}
#: After this long a change goes to the back of the queue, so a large one holds up no other.
LEASE_SECONDS = 2


def apply_pending(pending: QuerySet[Change] | None = None) -> int:
    return drain(Change.objects.all() if pending is None else pending, _work_on)


def see_through(pending: QuerySet[Change]) -> list[str]:
    """Do changes here, or wait for a worker that took them first. Return why any failed."""
    unfinished = pending.filter(status=Change.Status.PENDING)
    unfinished.filter(claim=None).update(due_at=timezone.now())
    while unfinished.exists():
        if not apply_pending(pending):
            time.sleep(0.05)
    return list(pending.values_list("detail", flat=True))


def _work_on(lease: Lease[Change]) -> None:
    (change,) = lease.jobs
    if change.kind == Change.Kind.RECOUNT:
        recount.mend(lease)
    elif change.kind == Change.Kind.COUNT_INSTALLS:
        recount_installs.work_on(lease)
    elif change.kind == Change.Kind.DEMO:
        demo.fill(change, LEASE_SECONDS)
    elif change.kind == Change.Kind.INDEX_TEXTS:
        index_texts.work_on(change, LEASE_SECONDS)
    else:
        changes.advance([change], STEPS[change.kind], LEASE_SECONDS)
    requeue(lease.rows())  # It has no row any more if it has finished.
