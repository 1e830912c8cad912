"""Checking the crashes that have arrived for new issues, regressions and spikes."""

import time
from collections import Counter
from datetime import timedelta

from django.utils import timezone

from crashboard.alerts.announce import announce
from crashboard.alerts.triggers import liveness, news, releases, spikes
from crashboard.alerts.triggers.models import Arrival
from ingest.models import Crash, Project
from symbols.base.batches import chunked, grouped
from symbols.base.jobs import Lease, drain

BATCH_SIZE = 500
COSTLY_SECONDS = 0.5
REST_FACTOR = 10
MAX_REST_SECONDS = 15
#: An older arrival, such as one in a restored backup, is no news any more.
MAX_AGE = timedelta(days=1)


def check_pending() -> None:
    """Check what is due. After a costly check, rest, so that a storm leaves time for ingestion."""
    started = time.thread_time()
    drain(Arrival.objects.all(), check, batch_size=BATCH_SIZE)
    cost = time.thread_time() - started
    if cost > COSTLY_SECONDS:
        time.sleep(min(cost * REST_FACTOR, MAX_REST_SECONDS))


def catch_up(seconds: float) -> None:
    """Check what has arrived so far at once, or wait for the worker that is checking it."""
    deadline = time.monotonic() + seconds
    so_far = Arrival.objects.filter(due_at__isnull=False, created_at__lte=timezone.now())
    while so_far.exists() and time.monotonic() < deadline:
        so_far.filter(claim=None).update(due_at=timezone.now())
        if not drain(so_far, check, batch_size=BATCH_SIZE):
            time.sleep(0.1)


def check(lease: Lease[Arrival]) -> None:
    now = timezone.now()
    for project_id, arrivals in grouped(lease.jobs, lambda each: each.project_id).items():
        project = Project.including_deleted.get(pk=project_id)
        recent = [each for each in arrivals if now - each.created_at < MAX_AGE]
        live_counts = _count_by_issue(recent)
        alerts = news.find(project, recent, live_counts)
        found = spikes.find(project, live_counts, now)
        last_arrived_at = max(each.created_at for each in arrivals)
        # The alerts are queued as the arrivals go, so a kill neither loses nor repeats one.
        with Project.locked(project_id) as project:
            if len(lease.still_held(*arrivals)) < len(arrivals):
                continue
            announce(project, [*alerts, *spikes.record(project, found, last_arrived_at)])
            if live_counts:
                releases.note_crashes(project)
            lease.rows(*arrivals).delete()


def _count_by_issue(arrivals: list[Arrival]) -> Counter[int]:
    """Count the crashes by the issue that they belong to now."""
    counts = Counter[int]()
    for ids in chunked(pk for arrival in arrivals for pk in _live_crash_ids(arrival)):
        crashes = Crash.objects.filter(pk__in=ids)
        counts.update(crashes.values_list("trace__signature__issue", flat=True))
    return counts


def _live_crash_ids(arrival: Arrival) -> list[int]:
    ids = list(arrival.crash_ids)
    lone = Crash.objects.filter(pk__in=arrival.lone_crash_ids)
    for pk, received_at in lone.values_list("pk", "received_at"):
        if not liveness.is_among_old_crashes(arrival.project_id, received_at):
            ids.append(pk)
    return ids
