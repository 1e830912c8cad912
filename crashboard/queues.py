"""Every kind of job, with the task that drains it."""

from dataclasses import dataclass

from django.apps import apps
from django.db.models import Min, QuerySet
from django.utils import timezone

from symbols.base.jobs import Job


@dataclass(frozen=True)
class JobQueue:
    #: Also the name of its Celery queue.
    name: str
    model: str
    task: str
    #: Seconds between two polls for due rows.
    interval: float

    @property
    def jobs(self) -> QuerySet[Job]:
        jobs: QuerySet[Job] = apps.get_model(self.model)._default_manager.all()
        return jobs

    def oldest_pending_seconds(self) -> int:
        """Return how long the longest-waiting job has been due. A running job is not waiting."""
        oldest = self.jobs.filter(due_at__isnull=False).aggregate(due=Min("due_at"))["due"]
        return max(0, int((timezone.now() - oldest).total_seconds())) if oldest else 0


CRASHES = JobQueue("crashes", "ingest.Upload", "ingest.tasks.process_uploads", 0.05)
QUEUES = (
    CRASHES,
    JobQueue("regrouping", "ingest.Trace", "ingest.tasks.refresh_traces", 0.5),
    JobQueue("builds", "symbols.BuildUpload", "symbols.tasks.index_builds", 0.25),
    JobQueue("mail", "digests.Digest", "crashboard.digests.tasks.send_digests", 1),
)
