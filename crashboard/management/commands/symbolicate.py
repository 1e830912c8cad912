import json
import sys
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from rich.console import Console

from crashboard.client.api_client import Client, token_from_environment
from crashboard.client.crash_text import Outcome, show
from crashboard.client.projects import implied_project, list_slugs
from crashboard.management.base import CrashboardCommand
from crashboard.management.symbolicators import LocalSymbolicator, RemoteSymbolicator
from ingest.uploads.limits import configured_report_limits
from symbols.base.text import escaped
from symbols.lookup.folder_catalog import FolderCatalog

SYMBOLS_WITH_URL = (
    "--symbols cannot go with --url, since the server resolves with its own builds. "
    "Names that lldb or a sanitizer printed are kept, so a debug build needs no --symbols. "
    "For a stack of bare addresses, run again with llvm-symbolizer on the PATH and without "
    "symbolize=0, or send the build with `crashboard upload` (scope symbols), or leave out --url."
)


class Command(CrashboardCommand):
    help = "Read, resolve and group crash reports, or ask a server whether it has seen them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.epilog = "Nothing is stored. Exits 1 if a file held no crash, or for an error."
        parser.add_argument("files", nargs="+", metavar="FILE", help="- is standard input.")
        parser.add_argument(
            "--symbols",
            action="append",
            default=[],
            type=Path,
            metavar="PATH",
            help="A binary, an archive or a folder of them.",
        )
        parser.add_argument(
            "--url",
            help="Resolve with this server's builds instead, and name the matching issue. "
            "The token is in CRASHBOARD_TOKEN.",
        )
        parser.add_argument(
            "--project", metavar="SLUG", help="With --url. By default, the token's own or default."
        )
        parser.add_argument("--json", action="store_true", dest="as_json", help="Print JSON.")

    def handle(self, *, files: list[str], symbols: list[Path], **options: Any) -> None:
        url, project = options["url"], options["project"]
        if url is None and project is not None:
            raise CommandError("--project needs --url, the server that has that project.")
        if url is not None and symbols:
            raise CommandError(SYMBOLS_WITH_URL)
        if url is None:
            outcomes = self.locally(files, symbols, as_json=options["as_json"])
        else:
            outcomes = self.remotely(files, url, project)
        if options["as_json"]:
            self.stdout.write(json.dumps([_as_json(outcome) for outcome in outcomes], indent=2))
        else:
            show(Console(file=self.stdout._out, soft_wrap=True), outcomes)
        if not all(outcome.results for outcome in outcomes):
            sys.exit(1)

    def locally(self, files: list[str], symbols: list[Path], *, as_json: bool) -> list[Outcome]:
        absent = [path for path in symbols if not path.exists()]
        if absent:
            raise CommandError(escaped(f"--symbols {absent[0]}: No such file or folder."))
        with FolderCatalog(symbols) as catalog:
            symbolicator = LocalSymbolicator(catalog, is_brief=not as_json)  # Text has one thread.
            outcomes = [_symbolicate(file, symbolicator) for file in files]
        for skipped in catalog.skipped:
            self.stderr.write(escaped(f"Skipped {skipped['name']}: {skipped['reason']}"))
        return outcomes

    def remotely(self, files: list[str], url: str, project: str | None) -> list[Outcome]:
        with closing(Client(url, token_from_environment("read"))) as server:
            slug = self.choose_project(server) if project is None else project
            symbolicator = RemoteSymbolicator(server, slug)
            return [_symbolicate(file, symbolicator) for file in files]

    def choose_project(self, server: Client) -> str:
        """Name it if there are others, to which a crash that is called new may be known."""
        slugs = list_slugs(server)
        chosen = implied_project(slugs)
        if others := ", ".join(slug for slug in slugs if slug != chosen):
            self.stderr.write(
                escaped(f"Asking the project {chosen}. --project also takes: {others}.")
            )
        return chosen


def _symbolicate(file: str, symbolicator: LocalSymbolicator | RemoteSymbolicator) -> Outcome:
    try:
        with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
            data = source.read(configured_report_limits().max_bytes + 1)
    except OSError as error:
        return Outcome(file, [], f"Cannot read the file: {error.strerror}.")
    except ValueError:
        return Outcome(file, [], "Standard input can be read only once.")
    return symbolicator.symbolicate(file, data)


def _as_json(outcome: Outcome) -> dict[str, Any]:
    crashes = [result.crash | {"group": result.group} for result in outcome.results]
    return {"file": outcome.file, "crashes": crashes, "detail": outcome.detail}
