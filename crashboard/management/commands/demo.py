from typing import Any

from crashboard import demo
from crashboard.management.installation_command import InstallationCommand
from crashboard.web.links import absolute


class Command(InstallationCommand):
    help = "Fill a separate project with generated crashes."

    def handle(self, **options: Any) -> None:
        project = demo.fill()
        self.stdout.write(
            f"The project {project.slug} holds {project.crashes.count():,} generated crashes in "
            f"{project.issues.live().count()} issues: {absolute('issues', project.slug)}"
        )
