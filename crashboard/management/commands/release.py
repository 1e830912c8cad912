import json
import sys
import traceback
from argparse import ArgumentParser
from contextlib import closing
from typing import Any

from django.core.management import CommandError

from crashboard.client import release_text
from crashboard.client.api_client import Client, segment, token_from_environment
from crashboard.client.projects import project_route
from crashboard.management.base import CrashboardCommand
from symbols.base.text import storable

EXIT_CODES = {"same": 0, "better": 0, "worse": 1, "unknown": 3}
#: As for a wrong option. The usual 1 would read as "worse".
FAILED = 2


class Command(CrashboardCommand):
    help = "Tell whether a release is worse than the previous one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.epilog = "Exits 1 for worse, 3 for unknown, 2 for an error, and otherwise 0."
        parser.add_argument("release", metavar="VERSION")
        parser.add_argument("--against", metavar="VERSION", help="Instead of the previous release.")
        parser.add_argument("--project", metavar="SLUG", default="default")
        parser.add_argument("--url", help="Ask this server, with the token in CRASHBOARD_TOKEN.")
        parser.add_argument("--json", action="store_true", help="Print the API's answer.")

    def handle(self, **options: Any) -> None:
        try:
            report = _get_report(options)
            exit_code = EXIT_CODES[report["verdict"]]
            text = json.dumps(report, indent=2) if options["json"] else release_text.render(report)
            self.stdout.write(text)
        except CommandError as error:
            raise CommandError(error, returncode=FAILED) from None
        except Exception:
            raise CommandError(traceback.format_exc(), returncode=FAILED) from None
        if exit_code:
            sys.exit(exit_code)


def _get_report(options: dict[str, Any]) -> dict[str, Any]:
    # In a CI script, an empty value comes from a variable that was not set.
    names = {"release": "VERSION", "against": "--against", "project": "--project", "url": "--url"}
    for option, name in names.items():
        if options[option] is not None and not options[option].strip():
            raise CommandError(f"{name} is empty.")
    slug, version = storable(options["project"]), storable(options["release"])
    against = storable(options["against"] or "")
    if options["url"]:
        return _ask_server(options["url"], slug, version, against)
    # Imported here, since with --url there is no database and no model can be loaded.
    from crashboard.management.local_release import read_report

    return read_report(slug, version, against)


def _ask_server(url: str, slug: str, version: str, against: str) -> dict[str, Any]:
    with closing(Client(url, token_from_environment("read"))) as server:
        route = f"{project_route(slug)}/releases/{segment(version)}/"
        report = server.get(route, {"against": against})
    if not isinstance(report, dict) or report.get("verdict") not in EXIT_CODES:
        raise CommandError("The answer holds no verdict. Is --url the address of a Crashboard?")
    return report
