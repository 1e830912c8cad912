from argparse import ArgumentParser
from typing import Any

from django.db import connection

from crashboard.management import server_options
from crashboard.management.installation_command import InstallationCommand
from crashboard.runtime.worker import run_worker


class Command(InstallationCommand):
    help = "Run only a worker, which reads crashes, indexes builds and sends mail."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--processes",
            type=server_options.positive,
            default=1,
            help="Processes that read crashes.",
        )

    def handle(self, *, processes: int, **options: Any) -> None:
        server_options.require_broker()
        server_options.warn_of_own_secret_key(self.stderr)
        connection.close()
        # The pool forks whenever it replaces a process, which an open SQLite file does not bear.
        pool = "threads" if connection.vendor == "sqlite" else "prefork"
        run_worker(pool=pool, crash_slots=processes)
