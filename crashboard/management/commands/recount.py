from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.db.models import Sum

from crashboard.management.installation_command import InstallationCommand, get_projects
from ingest.maintenance.recount import disagreements, rebuild_rollups
from ingest.models import Issue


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
            if not check:
                rebuild_rollups(each)
            faults += [f"{each.slug}: {fault}" for fault in disagreements(each)]
        if faults:
            raise CommandError("\n".join(["The counts disagree.", *faults]))
        issues = Issue.objects.filter(project__in=projects)
        crashes = issues.aggregate(total=Sum("count", default=0))["total"]
        self.stdout.write(f"Ledger, totals and crashes agree. Crashes counted: {crashes:,}.")
