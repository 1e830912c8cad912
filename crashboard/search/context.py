"""What every filter is given, and what it raises."""

from dataclasses import dataclass
from functools import cached_property

from crashboard.accounts.models import User
from crashboard.search.devices import Devices
from ingest.models import Project
from ingest.releases.order import Release, releases_of


class SearchError(ValueError):
    """A query that cannot be run. The message is for the user."""


@dataclass(frozen=True)
class SearchContext:
    project: Project
    user: User | None = None

    @cached_property
    def releases(self) -> list[Release]:
        return releases_of(self.project)

    @cached_property
    def devices(self) -> Devices:
        return Devices(self.project.pk, self.project.facets.all())
