"""What is changing in a project, for pages and the API to show."""

from dataclasses import dataclass

from django.db.models import QuerySet

from ingest.models import Change, Project
from ingest.traces import outdated

REGROUP = "regroup"
KINDS = [REGROUP, *(kind for kind in Change.Kind.values if kind != Change.Kind.DELETE_PROJECT)]
_LEAVE_COUNTS_ALONE = {Change.Kind.RETENTION, Change.Kind.DELETE_PROJECT, Change.Kind.INDEX_TEXTS}


@dataclass(frozen=True)
class UnderWay:
    kind: str
    label: str
    has_failed: bool = False

    @property
    def moves_counts(self) -> bool:
        return self.kind not in _LEAVE_COUNTS_ALONE


_REGROUPING = UnderWay(REGROUP, "Resolving and regrouping stacks")


def under_way(project: Project) -> list[UnderWay]:
    """List each kind of unfinished change in a project once."""
    regrouping = [_REGROUPING] if outdated.has_outdated_traces(project) else []
    return regrouping + _by_kind(project.changes.all())


def for_pages(project: Project) -> list[UnderWay]:
    """Add the deletion of other projects, which have no pages any more.

    A new build shows only once its traces are queued, which spares each page a look at every build.
    """
    regrouping = [_REGROUPING] if outdated.is_regrouping(project) else []
    changes = project.changes.all() | Change.objects.filter(kind=Change.Kind.DELETE_PROJECT)
    return regrouping + _by_kind(changes)


def _by_kind(changes: QuerySet[Change]) -> list[UnderWay]:
    rows = changes.values_list("kind", "status").distinct().order_by("kind", "status")
    return [
        UnderWay(kind, Change.Kind(kind).label, has_failed=status == Change.Status.FAILED)
        for kind, status in rows
    ]
