from typing import Any

from django.db import connection

from crashboard.management import server_options
from crashboard.management.installation_command import InstallationCommand
from crashboard.runtime.worker import run_scheduler


class Command(InstallationCommand):
    help = "Run only the scheduler, which starts digests, regrouping and retention."

    def handle(self, **options: Any) -> None:
        server_options.require_broker()
        connection.close()
        run_scheduler()
