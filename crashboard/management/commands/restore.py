import os
import shutil
import sys
import zipfile
import zlib
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import IntegrityError, OperationalError

from crashboard.backups.manifest import SECRET_KEY
from crashboard.backups.restore import restore_backup
from crashboard.config import data_folder
from crashboard.management.base import CrashboardCommand
from symbols.base import storage
from symbols.base.errors import OutageError

CORRUPTION_ERRORS = (EOFError, IntegrityError, KeyError, ValueError, zipfile.BadZipFile, zlib.error)


class Command(CrashboardCommand):
    help = "Fill an empty installation from a backup, made on either kind of database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="What `backup` wrote, or - for standard input.")

    def handle(self, *, file: str, **options: Any) -> None:
        try:
            with storage.scratch() as folder:
                self.restore_from(_spool(folder) if file == "-" else Path(file))
        except CORRUPTION_ERRORS as error:
            raise CommandError(f"{file} is damaged or is no backup: {error}") from None
        except (OperationalError, OSError, OutageError) as error:
            reason = getattr(error, "strerror", None) or error
            raise CommandError(f"Cannot restore {file}: {reason}") from None

    def restore_from(self, path: Path) -> None:
        with zipfile.ZipFile(path) as zipped:
            manifest = restore_backup(zipped)
            key = zipped.read(SECRET_KEY).decode()
        self.stdout.write(f"Restored the backup of {manifest.created_at[:16]} UTC.")
        if (os.environ.get("CRASHBOARD_SECRET_KEY") or key) != key:
            path = settings.CRASHBOARD_DATA / data_folder.SECRET_KEY
            self.stderr.write(
                "CRASHBOARD_SECRET_KEY differs from the backup's key. To keep sign-ins and links "
                f"in mail working, set it to the text of {path}."
            )


def _spool(folder: Path) -> Path:
    """A zip file is read from its end, which a pipe does not allow."""
    with (folder / "backup").open("wb") as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
    return folder / "backup"
