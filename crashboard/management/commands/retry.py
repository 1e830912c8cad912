from typing import Any

from django.db import transaction

from crashboard.management.installation_command import InstallationCommand
from crashboard.queues import QUEUES
from ingest.changes import STEP_ROWS
from symbols.base import turns
from symbols.base.batches import chunked
from symbols.base.jobs import Job, requeue


class Command(InstallationCommand):
    help = "Queue every failed job again."
    may_create = False

    def handle(self, **options: Any) -> None:
        for queue in QUEUES:
            failed = queue.jobs.filter(status=Job.Status.FAILED)
            keys = list(failed.values_list("pk", flat=True))
            steps = [failed.filter(pk__in=some) for some in chunked(keys, STEP_ROWS)]
            turns.for_each(transaction.atomic, steps, lambda _, jobs: requeue(jobs))
            self.stdout.write(f"{queue.name}: {len(keys)} requeued")
