from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.core.management import CommandError

from crashboard.display.wording import plural
from crashboard.management.installation_command import InstallationCommand, get_projects
from crashboard.management.terminal import progress_bar
from ingest.maintenance.reprocess import Reprocessing, readable_uploads
from ingest.models import Project
from symbols.base.errors import OutageError
from symbols.base.text import escaped


class Command(InstallationCommand):
    help = "Read stored uploads again, and regroup history by today's builds and rules."
    may_create = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="Only show what would move.")
        parser.add_argument("--project", metavar="SLUG", help="Without it, all projects.")

    def handle(self, *, dry_run: bool, project: str | None, **options: Any) -> None:
        for each in get_projects(project):
            try:
                self.reprocess(each, dry_run)
            except OutageError as error:
                raise CommandError(f"Cannot reprocess {each.slug}: {error}") from None

    def reprocess(self, project: Project, dry_run: bool) -> None:
        names = {issue.pk: str(issue) for issue in project.issues.all()}
        total = readable_uploads(project).count()
        with progress_bar() as bar:
            task = bar.add_task(project.slug, total=total)
            changes = Reprocessing(project, dry_run=dry_run).run(partial(bar.advance, task))
        for cause, count in changes.unreadable.items():
            self.stderr.write(f"Skipped {plural(count, 'upload')}: {cause}")
        for (issue_id, title), count in changes.moves.most_common():
            crashes = plural(count, "crash", "crashes")
            self.stdout.write(escaped(f"{names.get(issue_id, issue_id)} -> {title} ({crashes})"))
        self.stdout.write(
            f"{project.slug}: read {plural(total, 'upload')}. Crashes that "
            f"{'would change' if dry_run else 'changed'} signature: {changes.moves.total():,}; "
            f"read differently: {changes.reread:,}; newly found: {changes.found:,}."
        )
