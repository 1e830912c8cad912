import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import OperationalError

from crashboard.backups.save import save_backup
from crashboard.management.base import CrashboardCommand
from ingest.models import upload_batches
from symbols.base import storage
from symbols.base.errors import OutageError


# No InstallationCommand: a backup that is made just before an upgrade must not migrate.
class Command(CrashboardCommand):
    help = "Save the database, uploads, builds and secret key in one file, also while serving."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="The zip file to create, or - for standard output.")

    def handle(self, *, file: str, **options: Any) -> None:
        if file == "-" and sys.stdout.isatty():
            raise CommandError("A backup is binary. Name a file, or redirect the output.")
        try:
            lost = save_backup(sys.stdout.buffer) if file == "-" else self.save_as(Path(file))
        except (OperationalError, OSError, OutageError) as error:
            reason = getattr(error, "strerror", None) or error
            raise CommandError(f"Cannot save {file}: {reason}") from None
        for name in sorted(lost):
            is_of_uploads = name.startswith(f"{upload_batches.FOLDER}/")
            outcome = "It held uploads." if is_of_uploads else "Upload its build again."
            self.stderr.write(f"{name} is missing from the storage. {outcome}")

    def save_as(self, path: Path) -> set[str]:
        """Write a file that only its owner can read, and that appears whole or not at all."""
        if path.exists():
            raise CommandError(f"{path} exists already. Name a new file.")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
            draft = Path(folder) / "draft"
            draft.touch(0o600)
            with draft.open("wb") as target:
                lost = save_backup(target)
            storage.flush(draft)
            draft.rename(path)
        storage.flush(path.parent)
        self.stdout.write(
            f"Saved {path} ({path.stat().st_size:,} bytes). It holds the secret key: keep it safe."
        )
        return lost
