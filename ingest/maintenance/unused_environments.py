"""Deleting the environments that no crash or tally has any more."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from ingest import changes
from ingest.models import Crash, Environment, Project, Tally
from symbols.base import turns
from symbols.base.batches import chunked


def sweep() -> None:
    steps = chunked(list(_unused().values_list("pk", flat=True)), changes.STEP_ROWS)
    turns.for_each(_all_projects_locked, steps, _delete_if_still_unused)


def _unused() -> QuerySet[Environment]:
    return Environment.objects.filter(
        ~Exists(Tally.objects.filter(environment=OuterRef("pk"))),
        ~Exists(Crash.objects.filter(environment=OuterRef("pk"))),
    )


def _delete_if_still_unused(_: None, ids: list[int]) -> None:
    _unused().filter(pk__in=ids).only("pk").delete()


@contextmanager
def _all_projects_locked() -> Iterator[None]:
    """Projects share environments, and any may have just found one that it is about to use."""
    with transaction.atomic():
        projects = Project.including_deleted.select_for_update(no_key=True).order_by("pk")
        list(projects.values_list("pk"))
        yield
