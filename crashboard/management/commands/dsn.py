from argparse import ArgumentParser
from typing import Any

from crashboard.management.installation_command import InstallationCommand, get_project
from crashboard.sentry import dsns


class Command(InstallationCommand):
    help = "Print the DSN with which Sentry's SDKs send to a project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", metavar="SLUG", default="default")

    def handle(self, *, project: str, **options: Any) -> None:
        self.stdout.write(dsns.current(get_project(project)).url())
