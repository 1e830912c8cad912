"""The crashes that a search is narrowed within."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from crashboard.search.devices import Devices
from ingest.models import Issue, Project, Trace


@dataclass(frozen=True)
class Within:
    """The crashes that a condition is for: those of one issue, or else of a whole project."""

    project: Project
    issue: Issue | None = None

    @property
    def facets(self) -> QuerySet[Any]:
        return (self.issue or self.project).facets.all()

    @property
    def devices(self) -> Devices:
        return Devices(self.project.pk, self.facets)

    @property
    def traces(self) -> QuerySet[Trace]:
        if self.issue:
            return Trace.objects.filter(signature__issue=self.issue)
        return self.project.traces.all()

    def own(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Narrow rows of the project, each of which belongs to an issue."""
        return rows.filter(issue=self.issue) if self.issue else rows

    def with_trace(self, where: Q) -> Q:
        """Select the crashes whose trace meets a condition."""
        traces = self.traces
        if not traces.exclude(where).exists():
            return Q()
        return Q(trace__in=traces.filter(where).values("pk"))


def of_issues(ids: Iterable[Any]) -> Q:
    return Q(trace__signature__issue__in=ids)
