"""What is changing in a project, for pages and the API to show."""

from dataclasses import dataclass

from django.db.models import QuerySet

from ingest.models import Change, Project
from ingest.traces import outdated

REGROUP = "regroup"
KINDS = [REGROUP, *(kind for kind in Change.Kind.values if kind != Change.Kind.DELETE_PROJECT)]


@dataclass(frozen=True)
class UnderWay:
    kind: str
    label: str
    has_failed: bool = False

    @property
    def moves_counts(self) -> bool:
        return self.kind not in {Change.Kind.RETENTION, Change.Kind.DELETE_PROJECT}


def under_way(project: Project) -> list[UnderWay]:
    """List each kind of unfinished change in a project once."""
    found = []
    if project.signed_with != project.rules_fingerprint or outdated.queued(project).exists():
        found.append(UnderWay(REGROUP, "Resolving and regrouping stacks"))
    return found + _by_kind(project.changes.all())


def for_pages(project: Project) -> list[UnderWay]:
    """A project that is being deleted has no pages, so those of the others show it."""
    deletions = Change.objects.filter(kind=Change.Kind.DELETE_PROJECT)
    return under_way(project) + _by_kind(deletions)


def _by_kind(changes: QuerySet[Change]) -> list[UnderWay]:
    rows = changes.values_list("kind", "status").distinct().order_by("kind", "status")
    return [
        UnderWay(kind, Change.Kind(kind).label, has_failed=status == Change.Status.FAILED)
        for kind, status in rows
    ]
