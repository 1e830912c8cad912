"""Pruning old uploads and crashes. Their counts stay in the ledger."""

from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from ingest.models import Crash, Project, Tally, Upload

PRUNE_BATCH = 1000


def apply_retention() -> tuple[int, int]:
    """Apply retention, and return how many uploads and crashes went."""
    crash_days = settings.CRASHBOARD_KEEP_CRASHES_DAYS
    upload_days = settings.CRASHBOARD_KEEP_UPLOADS_DAYS
    if crash_days:
        # An upload that outlived its crashes would bring them back when it is read again.
        upload_days = min(upload_days or crash_days, crash_days)
    if not upload_days:
        return 0, 0

    uploads = crashes = 0
    now = timezone.now()
    for project in Project.objects.all():
        done = project.uploads.exclude(status__in=[Upload.Status.PENDING, Upload.Status.FAILED])
        uploads += _prune_uploads(project, done.filter(created_at__lt=now - timedelta(upload_days)))
        if crash_days:
            old = project.crashes.filter(received_at__lt=now - timedelta(crash_days))
            crashes += _prune_crashes(project, old)
    return uploads, crashes


def _prune_uploads(project: Project, uploads: QuerySet[Upload]) -> int:
    pruned = 0
    while ids := list(uploads.values_list("pk", flat=True)[:PRUNE_BATCH]):
        with Project.locked(project.pk):
            Upload.objects.filter(pk__in=ids).only("pk").delete()
        pruned += len(ids)
    return pruned


def _prune_crashes(project: Project, crashes: QuerySet[Crash]) -> int:
    pruned = 0
    while True:
        with Project.locked(project.pk):
            rows = crashes.values_list("pk", "trace", "environment", "occurred_at")[:PRUNE_BATCH]
            by_tally = Counter(
                (trace, environment, at.date()) for _, trace, environment, at in rows
            )
            if not by_tally:
                return pruned
            for (trace_id, environment_id, day), count in by_tally.items():
                tally = Tally.objects.filter(trace=trace_id, environment=environment_id, day=day)
                tally.update(pruned=F("pruned") + count)
            pruned += Crash.objects.filter(pk__in=[pk for pk, *_ in rows]).delete()[0]
