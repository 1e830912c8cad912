"""What has reached the server from a project's apps and builds, for the set-up page."""

import hashlib
from dataclasses import dataclass

from crashboard.sentry import discards, dsns
from ingest.models import Project
from symbols.models import Build


@dataclass(frozen=True)
class Arrivals:
    first: dsns.FirstReceived
    has_issues: bool
    #: Of the installation. A build does not say which project it is for.
    latest_build: Build | None
    refused: list[discards.Discarded]
    not_kept: list[discards.Discarded]

    @property
    def is_waiting(self) -> bool:
        return not (self.first.event and self.has_issues and self.latest_build)

    @property
    def fingerprint(self) -> str:
        """Differs when there is something new to show."""
        return hashlib.blake2b(repr(self).encode(), digest_size=8).hexdigest()


def arrivals_of(project: Project) -> Arrivals:
    discarded = discards.recent(project)
    return Arrivals(
        first=dsns.first_received(project),
        has_issues=project.issues.live().exists(),
        latest_build=Build.objects.first(),
        refused=[each for each in discarded if each.is_refusal],
        not_kept=[each for each in discarded if not each.is_refusal],
    )
