"""Pruning old uploads and crashes. Their counts stay in the ledger."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from ingest import changes
from ingest.counts import ledger
from ingest.maintenance.step_size import first_ids, first_ids_by_size
from ingest.models import Change, Crash, Project, Upload


def apply_retention() -> None:
    """Start pruning each project that has something to prune."""
    now = timezone.now()
    for project in Project.objects.exclude(changes__kind=Change.Kind.RETENTION):
        if _old_uploads(project, now).exists() or _old_crashes(project, now).exists():
            changes.advance([Change.start(project.pk, Change.Kind.RETENTION)], step)


def step(project: Project, change: Change) -> bool:
    if upload_ids := first_ids_by_size(_old_uploads(project, change.created_at), "size"):
        Upload.objects.filter(pk__in=upload_ids).only("pk").delete()
        return False
    if crash_ids := first_ids(_old_crashes(project, change.created_at)):
        crashes = Crash.objects.filter(pk__in=crash_ids)
        ledger.mark_as_pruned(project, crashes)
        crashes.only("pk").delete()
        return False
    return True


def _old_uploads(project: Project, now: datetime) -> QuerySet[Upload]:
    # An upload that outlived its crashes would bring them back when it is read again.
    limits = [settings.CRASHBOARD_KEEP_UPLOADS_DAYS, settings.CRASHBOARD_KEEP_CRASHES_DAYS]
    days = min(filter(None, limits), default=0)
    if not days:
        return project.uploads.none()
    done = project.uploads.exclude(status__in=[Upload.Status.PENDING, Upload.Status.FAILED])
    return done.filter(created_at__lt=now - timedelta(days))


def _old_crashes(project: Project, now: datetime) -> QuerySet[Crash]:
    days = settings.CRASHBOARD_KEEP_CRASHES_DAYS
    if not days:
        return project.crashes.none()
    return project.crashes.filter(received_at__lt=now - timedelta(days))
