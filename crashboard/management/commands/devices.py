import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from crashboard.devices import importing, play_csv
from crashboard.devices.models import DeviceList
from crashboard.management.installation_command import InstallationCommand
from symbols.base.text import escaped


class Command(InstallationCommand):
    help = "Import the names of Android devices from Google Play's supported_devices.csv."

    def add_arguments(self, parser: ArgumentParser) -> None:
        action = parser.add_mutually_exclusive_group()
        action.add_argument(
            "file",
            nargs="?",
            metavar="FILE",
            help="- is standard input. Without it, say what has been imported.",
        )
        action.add_argument("--remove", action="store_true", help="Remove the imported list.")

    def handle(self, *, file: str | None, remove: bool, **options: Any) -> None:
        if file:
            self.stdout.write(_import(file))
        elif remove:
            importing.remove_list()
            self.stdout.write("Removed the list of Android devices.")
        elif in_use := DeviceList.objects.in_use().first():
            self.stdout.write(f"The names of {in_use}, imported on {in_use.imported_at:%Y-%m-%d}.")
        else:
            self.stdout.write(f"No list has been imported. Get it from {play_csv.SOURCE_URL}")


def _import(file: str) -> str:
    try:
        with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
            data = source.read(play_csv.MAX_BYTES + 1)
    except OSError as error:
        raise CommandError(escaped(f"Cannot read {file}: {error.strerror}.")) from None
    try:
        return importing.import_list(data)
    except play_csv.DeviceListError as error:
        raise CommandError(escaped(f"{file}: {error}")) from None
