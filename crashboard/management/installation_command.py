"""What the commands that use the database share."""

from typing import Any

from django.core.management import CommandError
from django.db import OperationalError
from django.db.models import QuerySet

from crashboard import installation
from crashboard.management.base import CrashboardCommand
from ingest.models import Project


class InstallationCommand(CrashboardCommand):
    """A command that needs the database, and so migrates it first."""

    #: False for one that only works on stored data: on a new installation it would report success.
    may_create = True

    def execute(self, *args: Any, **options: Any) -> Any:
        prepare_database(may_create=self.may_create)
        return super().execute(*args, **options)


def prepare_database(*, may_create: bool) -> None:
    try:
        if not may_create:
            installation.require_installation()
        installation.prepare()
    except OperationalError as error:
        raise CommandError(f"Cannot use the database: {error}") from None


def get_project(slug: str) -> Project:
    if project := Project.objects.filter(slug=slug).first():
        return project
    known = ", ".join(Project.objects.values_list("slug", flat=True)) or "none"
    raise CommandError(f"There is no project {slug!r}. The projects are: {known}.")


def get_projects(slug: str | None) -> QuerySet[Project]:
    """Return the project of that name, or all of them."""
    return Project.objects.filter(pk=get_project(slug).pk) if slug else Project.objects.all()
