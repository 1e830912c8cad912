from argparse import ArgumentParser
from contextlib import closing
from importlib.util import find_spec
from typing import Any

from django.core.management import CommandError

from crashboard.client.api_client import Client, token_from_environment
from crashboard.management.base import CrashboardCommand


class Command(CrashboardCommand):
    help = "Give a coding agent a server's issues, as an MCP server on standard input and output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.epilog = (
            "The token is in CRASHBOARD_TOKEN. It needs scope read, and write to triage."
        )
        parser.add_argument("--url", required=True, help="Such as https://crashes.example.com")
        parser.add_argument(
            "--project",
            metavar="SLUG",
            help="For calls that name none. By default, the token's own or default.",
        )

    def handle(self, *, url: str, project: str | None, **options: Any) -> None:
        if not find_spec("mcp"):
            raise CommandError("This needs the extra mcp: pip install 'crashboard[mcp]'")
        # Imported here, so that the other commands and --help work without the extra.
        from crashboard.mcp.server import Server

        # An agent is better told at once that the server is down or busy.
        with closing(Client(url, token_from_environment("read"), retries=False)) as api:
            Server(api, project).run()
