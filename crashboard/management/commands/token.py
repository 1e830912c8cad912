from argparse import ArgumentParser
from typing import Any

from crashboard.accounts.models import Scope, Token
from crashboard.management.installation_command import InstallationCommand, get_project


class Command(InstallationCommand):
    help = "Print a new API token."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--scope",
            required=True,
            action="extend",
            nargs="+",
            choices=Scope.values,
            help="; ".join(f"{scope.value}: {scope.label.lower()}" for scope in Scope),
        )
        parser.add_argument("--project", metavar="SLUG", help="Without it, covers all projects.")
        parser.add_argument("--name", default="", help="What the token is for.")

    def handle(self, *, scope: list[str], project: str | None, name: str, **options: Any) -> None:
        covered = get_project(project) if project else None
        self.stdout.write(Token.issue(scope, project=covered, name=name[:100]))
