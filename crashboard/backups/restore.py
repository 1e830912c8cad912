"""Filling an empty installation from a backup."""

import json
import shutil
import zipfile

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from crashboard import installation
from crashboard.alerts import history
from crashboard.backups import tables
from crashboard.backups.manifest import (
    FORMAT,
    MANIFEST,
    SECRET_KEY,
    Manifest,
    file_member,
    table_member,
)
from crashboard.config import data_folder
from symbols.base import storage
from symbols.base.errors import MissingBucketError
from symbols.base.units import MB

#: `migrate` fills these by itself.
_GENERATED = {"auth.Permission", "contenttypes.ContentType"}


def restore_backup(zipped: zipfile.ZipFile) -> Manifest:
    """Restore everything. If that fails, the installation is still empty."""
    manifest = _manifest(zipped)
    migrations = {(app, name) for app, name in manifest.migrations}
    with installation.startup_lock():
        loader = MigrationLoader(connection)
        installation.require_known(loader, migrations, "The backup")
        installation.require_known(loader, loader.applied_migrations, "The database")
        _drop_if_empty(tables.as_of(loader, loader.applied_migrations))
        # The rows go into the tables of their own release, and are migrated from there.
        _create_tables(migrations)
        for name in manifest.files:
            _restore_file(zipped, name)
        with transaction.atomic():
            _restore_rows(zipped, manifest, tables.as_of(loader, migrations))
            key = zipped.read(SECRET_KEY).decode()
            data_folder.replace_secret_key(settings.CRASHBOARD_DATA, key)
    installation.migrate()
    history.cancel_unsent()
    return manifest


def _manifest(zipped: zipfile.ZipFile) -> Manifest:
    try:
        fields = json.loads(zipped.read(MANIFEST))
        if fields["format"] > FORMAT:
            raise CommandError("The backup is from a newer release. Upgrade Crashboard first.")
        return Manifest(**fields)
    except (KeyError, TypeError, ValueError):
        raise CommandError("This zip file is no complete backup of Crashboard.") from None


def _drop_if_empty(present: list[tables.Table]) -> None:
    used = [t for t in present if t._meta.label not in _GENERATED and t._base_manager.exists()]
    if used:
        names = sorted(str(table._meta.verbose_name_plural) for table in used)
        raise CommandError(
            f"The database {connection.settings_dict['NAME']} is not empty: it holds "
            f"{', '.join(names[:5])}{' and more' if len(names) > 5 else ''}. Nothing was changed. "
            "Restore into a new CRASHBOARD_DATA or a new database, before its first start."
        )
    if present:
        with connection.schema_editor() as editor:
            for name in (*(table._meta.db_table for table in present), "django_migrations"):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})


def _create_tables(migrations: set[tuple[str, str]]) -> None:
    executor = MigrationExecutor(connection)
    steps = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in steps if (step[0].app_label, step[0].name) in migrations]
    executor.migrate(None, plan)


def _restore_rows(
    zipped: zipfile.ZipFile, manifest: Manifest, every_table: list[tables.Table]
) -> None:
    for table in every_table:
        label = table._meta.label
        try:
            with zipped.open(table_member(label)) as lines:
                tables.write(table, manifest.tables[label], lines)
        except (DataError, IntegrityError) as error:
            raise CommandError(f"The database refused a row of {label}: {error}") from None
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), every_table):
            cursor.execute(statement)


def _restore_file(zipped: zipfile.ZipFile, name: str) -> None:
    """Store a file under its old name. A name is never used twice, so one there is this file."""
    member = zipped.getinfo(file_member(name))
    with storage.scratch() as folder:
        # Reading to the end checks the member, also if the storage has it already.
        with zipped.open(member) as source, (folder / "file").open("wb") as copy:
            shutil.copyfileobj(source, copy, MB)
        stored_size = _stored_size(name)
        if stored_size == member.file_size:
            return
        if stored_size is not None:  # left by a restore that broke off
            default_storage.delete(name)
        storage.save(folder / "file", name)


def _stored_size(name: str) -> int | None:
    try:
        return default_storage.size(name) if storage.exists(name) else None
    except MissingBucketError:
        return None  # Some servers create a bucket with its first file. Others refuse that file.
