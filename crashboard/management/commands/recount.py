from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.db.models import Sum

from crashboard.changes import see_through
from crashboard.management.installation_command import InstallationCommand, get_projects
from ingest.maintenance import recount
from ingest.models import Change, Issue


class Command(InstallationCommand):
    help = "Rebuild issue totals and trends from the ledger."
    may_create = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="Change nothing; exit 1 if the counts disagree."
        )
        parser.add_argument("--project", metavar="SLUG", help="Without it, all projects.")

    def handle(self, *, check: bool, project: str | None, **options: Any) -> None:
        faults, projects = [], get_projects(project)
        for each in projects:
            found = [] if check else see_through(Change.objects.filter(pk=recount.start(each).pk))
            faults += [f"{each.slug}: {fault}" for fault in found + recount.disagreements(each)]
        if faults:
            raise CommandError("\n".join(["The counts disagree.", *faults]))
        issues = Issue.objects.filter(project__in=projects)
        crashes = issues.aggregate(total=Sum("count", default=0))["total"]
        self.stdout.write(f"Ledger, totals and crashes agree. Crashes counted: {crashes:,}.")
