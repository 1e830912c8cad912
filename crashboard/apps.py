from django.apps import AppConfig
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.migrations import Migration
from django.db.models.signals import pre_migrate


class CrashboardConfig(AppConfig):
    name = "crashboard"

    def ready(self) -> None:
        connection_created.connect(_turn_jit_off)
        pre_migrate.connect(_drop_text_index)


def _turn_jit_off(connection: BaseDatabaseWrapper, **_: object) -> None:
    """PostgreSQL would spend about as long compiling a search as running it.

    This is no connection option, because a pooler refuses those that it does not know.
    """
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")


def _drop_text_index(sender: AppConfig, plan: list[tuple[Migration, bool]], **_: object) -> None:
    """A database will not alter a column that a trigger reads. The next start makes the index."""
    from crashboard.search import text_index  # It needs the models to be loaded.

    if sender.label == "ingest" and any(step.app_label == "ingest" for step, _ in plan):
        text_index.drop()
