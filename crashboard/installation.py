"""Bringing an installation's database up to date, and what a first start creates."""

import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from crashboard import gc_tuning, locks
from crashboard.accounts.models import Role, User
from crashboard.config import oidc
from crashboard.search import text_index
from ingest.models import Project

DEFAULT_PROJECT = "default"
#: Any number that no other user of the database picks.
_ADVISORY_LOCK = 0x6372617368


def migrate() -> None:
    executor = MigrationExecutor(connection)
    require_known(executor.loader, executor.loader.applied_migrations, "The database")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        gc_tuning.reduce_collections()
        with startup_lock():
            _announce_migrations()
            call_command("migrate", interactive=False, verbosity=0)
    index_free_text()


def _announce_migrations() -> None:
    """Explain the wait, unless another process has migrated while this one waited for the lock."""
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    if executor.loader.applied_migrations:
        sys.stderr.write("Migrating the database. With many crashes, this can take minutes.\n")
    elif sys.stderr.isatty():
        sys.stderr.write("Creating the database. This takes a moment.\n")


def index_free_text() -> None:
    if not text_index.is_installed():
        with startup_lock():
            if not text_index.is_installed():  # by another process, while this one waited
                text_index.install()


def require_installation() -> None:
    """Refuse an empty database, which is what a mistyped or forgotten setting leads to."""
    if not MigrationRecorder(connection).applied_migrations():
        raise CommandError(
            f"There is no installation in {connection.settings_dict['NAME']}. "
            "Set CRASHBOARD_DATA or DATABASE_URL as for the server."
        )


def require_known(loader: MigrationLoader, applied: Iterable[tuple[str, str]], what: str) -> None:
    """Refuse what a later release wrote, as this one would misread it."""
    known = {*loader.disk_migrations}
    known.update(*(migration.replaces for migration in loader.disk_migrations.values()))
    if unknown := sorted(lasting(applied) - known):
        raise CommandError(
            f"{what} is from a newer release of Crashboard: it has the migration "
            f"{'.'.join(unknown[0])}. Upgrade Crashboard first."
        )


def lasting(migrations: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """Leave out the migrations of apps that are installed only while single sign-on is on."""
    return {(app, name) for app, name in migrations if app not in oidc.APP_LABELS}


def prepare() -> None:
    """Migrate, and give a new installation its first project."""
    migrate()
    with startup_lock():
        if not User.objects.exists():
            Project.objects.get_or_create(slug=DEFAULT_PROJECT, defaults={"name": "Default"})


def create_first_admin() -> str | None:
    """Create the user `admin` if there is no user at all, and return its password."""
    with startup_lock():
        if User.objects.exists():
            return None
        password = secrets.token_urlsafe(12)
        User.objects.create_user("admin", password=password, role=Role.ADMIN)
        return password


@contextmanager
def startup_lock() -> Iterator[None]:
    """Keep out the other processes that are starting, on other machines too."""
    if connection.vendor != "postgresql":
        with locks.exclusive("setup"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
