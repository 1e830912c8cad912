import json
import sys
from argparse import ArgumentParser
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from rich.console import Console

from crashboard.client.crash_text import Outcome, Result, show
from crashboard.management.base import CrashboardCommand
from crashboard.serializers.crashes import ReportSerializer, SurroundingsSerializer
from ingest import facts, formats, grouping
from ingest.grouping.matching import Grouper, outline_of
from ingest.resolution import resolve
from ingest.unwinding import unwind
from ingest.uploads.limits import configured_report_limits
from ingest.versions import normalise
from symbols.base.text import escaped
from symbols.lookup.folder_catalog import FolderCatalog


class Command(CrashboardCommand):
    help = "Read, resolve and group crash reports, with no server or database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="- is standard input.")
        parser.add_argument(
            "--symbols",
            action="append",
            default=[],
            type=Path,
            metavar="PATH",
            help="A binary, an archive or a folder of them.",
        )
        parser.add_argument("--json", action="store_true", dest="as_json", help="Print JSON.")

    def handle(
        self, *, files: list[str], symbols: list[Path], as_json: bool, **options: Any
    ) -> None:
        if absent := [path for path in symbols if not path.exists()]:
            raise CommandError(escaped(f"--symbols {absent[0]}: No such file or folder."))
        with FolderCatalog(symbols) as catalog:
            grouper = Grouper(catalog)
            outcomes = [_symbolicate(file, catalog, grouper) for file in files]
        for skipped in catalog.skipped:
            self.stderr.write(escaped(f"Skipped {skipped['name']}: {skipped['reason']}"))

        if as_json:
            entries = [
                {
                    "file": file,
                    "crashes": [_as_json(result) for result in results],
                    "detail": detail,
                }
                for file, results, detail in outcomes
            ]
            self.stdout.write(json.dumps(entries, indent=2))
        else:
            show(Console(file=self.stdout._out, soft_wrap=True), outcomes)
        if not all(outcome.results for outcome in outcomes):
            sys.exit(1)


def _as_json(result: Result) -> dict[str, Any]:
    return {
        **ReportSerializer(result).data,
        **SurroundingsSerializer(result.report).data,
        "group": result.placement.issue,
    }


def _symbolicate(file: str, catalog: FolderCatalog, grouper: Grouper) -> Outcome:
    allowed = configured_report_limits()
    try:
        with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
            data = source.read(allowed.max_bytes + 1)
    except OSError as error:
        return Outcome(file, [], f"Cannot read the file: {error.strerror}.")
    except ValueError:
        return Outcome(file, [], "Standard input can be read only once.")
    reading = formats.read(data, allowed)
    results = []
    for crash in reading.crashes:
        occurred_at = facts.reported_time(crash, UTC, datetime.now(UTC))
        walked = unwind(crash, catalog, all_threads=True, max_frames=allowed.max_frames).crash
        app_version = crash.app_version and normalise(crash.app_version)
        resolved = resolve(walked, catalog, all_threads=True)
        resolved = facts.dated(replace(resolved, app_version=app_version), occurred_at)
        signature = grouping.sign(resolved)
        outline = outline_of(resolved, signature, grouping.Rules.default())
        results.append(Result(resolved, signature, grouper.add(signature.key, outline)))
    return Outcome(file, results, reading.detail)
