import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from crashboard import installation
from crashboard.management import server_options
from crashboard.management.installation_command import InstallationCommand
from crashboard.runtime.web_server import run_web


class Command(InstallationCommand):
    help = "Run only the web server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        server_options.add_address_arguments(parser)
        parser.add_argument(
            "--processes", type=server_options.positive, default=1, help="Server processes."
        )

    def handle(self, *, host: str, port: int, processes: int, **options: Any) -> None:
        server_options.require_broker()
        server_options.require_address(host, port)
        server_options.warn_of_own_secret_key(self.stderr)
        if not os.environ.get("CRASHBOARD_URL"):
            self.stderr.write(
                f"Links will point to {settings.CRASHBOARD_URL}. "
                "Set CRASHBOARD_URL to the address that people use."
            )
        if password := installation.create_first_admin():
            self.stdout.write(
                f"Sign in at {settings.CRASHBOARD_URL} as admin with the password {password}"
            )
            self.stdout.flush()
        connection.close()
        run_web(host, port, processes)
