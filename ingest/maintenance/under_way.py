"""What is changing in a project, for pages and the API to show."""

from dataclasses import dataclass

from django.db.models import Q

from ingest.models import Change, Project
from ingest.traces import outdated

REGROUP = "regroup"
KINDS = [REGROUP, *Change.Kind.values]


@dataclass(frozen=True)
class UnderWay:
    kind: str
    label: str
    has_failed: bool = False

    @property
    def moves_counts(self) -> bool:
        return self.kind not in {Change.Kind.RETENTION, Change.Kind.DELETE_PROJECT}


def under_way(project: Project) -> list[UnderWay]:
    """List each kind of unfinished change once. A deleted project has no page, so all show it."""
    found = []
    if project.signed_with != project.rules_fingerprint or outdated.queued(project).exists():
        found.append(UnderWay(REGROUP, "Resolving and regrouping stacks"))
    changes = Change.objects.filter(Q(project=project) | Q(kind=Change.Kind.DELETE_PROJECT))
    for kind, status in changes.values_list("kind", "status").distinct().order_by("kind", "status"):
        found.append(UnderWay(kind, Change.Kind(kind).label, status == Change.Status.FAILED))
    return found
