"""Every kind of job, with the task that drains it."""

from dataclasses import dataclass

from django.apps import apps
from django.db.models import QuerySet
from django.utils import timezone

from symbols.base.jobs import Job, waiting_since


@dataclass(frozen=True)
class JobQueue:
    #: Also the name of its Celery queue.
    name: str
    model: str
    task: str
    #: Seconds between two polls for due rows.
    interval: float
    #: Nobody waits for its jobs, so a backlog is no sign of ill health.
    is_background: bool = False

    @property
    def jobs(self) -> QuerySet[Job]:
        jobs: QuerySet[Job] = apps.get_model(self.model)._default_manager.all()
        return jobs

    def oldest_pending_seconds(self) -> int:
        """Return how long the oldest job has waited since it arrived. A running one does not."""
        oldest = waiting_since(self.jobs)
        return max(0, int((timezone.now() - oldest).total_seconds())) if oldest else 0


CRASHES = JobQueue("crashes", "ingest.Upload", "ingest.tasks.process_uploads", 0.05)
QUEUES = (
    CRASHES,
    JobQueue("regrouping", "ingest.Trace", "ingest.tasks.refresh_traces", 0.5),
    JobQueue("walks", "ingest.Walk", "ingest.tasks.walk_dumps", 0.5),
    JobQueue("changes", "ingest.Change", "crashboard.tasks.apply_changes", 0.5),
    JobQueue("builds", "symbols.BuildUpload", "symbols.tasks.index_builds", 0.25),
    JobQueue("chunks", "sentry_cli.Assembly", "crashboard.sentry.cli.tasks.assemble_files", 0.25),
    JobQueue(
        "reindexing", "symbols.Reindexing", "symbols.tasks.reindex_builds", 2, is_background=True
    ),
    JobQueue(
        "storage", "ingest.UploadBatch", "ingest.tasks.write_upload_batches", 2, is_background=True
    ),
    JobQueue("triggers", "triggers.Arrival", "crashboard.alerts.triggers.tasks.check_arrivals", 1),
    JobQueue("mail", "digests.Digest", "crashboard.digests.tasks.send_digests", 1),
    JobQueue("alerts", "alerts.Delivery", "crashboard.alerts.tasks.send_alerts", 1),
)
