from typing import Any

from django.core.management import CommandError

from crashboard import demo
from crashboard.changes import see_through
from crashboard.management.installation_command import InstallationCommand
from crashboard.web.links import absolute
from ingest.models import Change


class Command(InstallationCommand):
    help = "Fill a separate project with generated crashes."

    def handle(self, **options: Any) -> None:
        project = demo.find_or_start()
        if failures := see_through(project.changes.filter(kind=Change.Kind.DEMO)):
            raise CommandError(f"The demo is unfinished. {failures[0]}")
        self.stdout.write(
            f"The project {project.slug} holds {project.crashes.count():,} generated crashes in "
            f"{project.issues.live().count()} issues: {absolute('issues', project.slug)}"
        )
