from typing import Any

from crashboard.management.installation_command import InstallationCommand
from crashboard.queues import QUEUES
from symbols.base.jobs import Job, requeue


class Command(InstallationCommand):
    help = "Queue every failed job again."
    may_create = False

    def handle(self, **options: Any) -> None:
        for queue in QUEUES:
            count = requeue(queue.jobs.filter(status=Job.Status.FAILED))
            self.stdout.write(f"{queue.name}: {count} requeued")
