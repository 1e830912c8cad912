"""Writing a backup while the installation goes on working."""

import json
import zipfile
from collections.abc import Iterable
from dataclasses import asdict
from typing import IO

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from crashboard import installation
from crashboard.backups import tables, write_ahead_log
from crashboard.backups.manifest import (
    FORMAT,
    MANIFEST,
    SECRET_KEY,
    Manifest,
    file_member,
    table_member,
)
from symbols.base import storage
from symbols.base.snapshot import snapshot


def save_backup(target: IO[bytes]) -> set[str]:
    """Write a backup, and return the names of the files that the storage has lost."""
    installation.require_installation()
    loader = MigrationLoader(connection)
    applied = sorted(installation.lasting(loader.applied_migrations))
    installation.require_known(loader, applied, "The database")
    every_table = tables.as_of(loader, applied)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        files, lost = _save_data(zipped, every_table)
        write_ahead_log.shrink()
        manifest = Manifest(
            format=FORMAT,
            created_at=timezone.now().isoformat(),
            migrations=list(map(list, applied)),
            tables={table._meta.label: tables.field_names(table) for table in every_table},
            files=sorted(files - lost),
        )
        zipped.writestr(SECRET_KEY, str(settings.SECRET_KEY))
        # Last, so that a backup that broke off is never taken for a whole one.
        zipped.writestr(MANIFEST, json.dumps(asdict(manifest), indent=1))
    return lost


def _save_data(
    zipped: zipfile.ZipFile, every_table: list[tables.Table]
) -> tuple[set[str], set[str]]:
    """Save the rows of one moment and their files. Return all those files, and the lost ones."""
    # Most files are copied beforehand, which keeps the snapshot short.
    missing = _copy_files(zipped, tables.file_names(every_table))
    while True:
        with snapshot():
            files = tables.file_names(every_table)
            missed_before, missing = missing, _copy_files(zipped, files)
            # A file is removed after its row, so a later snapshot no longer asks for it.
            if missing <= missed_before:
                for table in every_table:
                    _copy_table(zipped, table)
                return files, missing


def _copy_table(zipped: zipfile.ZipFile, table: tables.Table) -> None:
    with zipped.open(table_member(table._meta.label), "w", force_zip64=True) as member:
        member.writelines(tables.read(table))


def _copy_files(zipped: zipfile.ZipFile, names: Iterable[str]) -> set[str]:
    """Add the files that the backup lacks, and return those that are not in the storage."""
    copied, missing = set(zipped.namelist()), set()
    with storage.scratch() as folder:
        for name in sorted(names):
            if file_member(name) not in copied:
                try:
                    storage.fetch(name, folder / "file")
                except FileNotFoundError:
                    missing.add(name)
                else:
                    zipped.write(folder / "file", file_member(name))
    return missing
