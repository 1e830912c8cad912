"""The builds that a project's traces need and the installation lacks."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from ingest.models import Project, TraceModule


@dataclass(frozen=True)
class MissingBuild:
    name: str
    build_id: str
    is_system: bool
    crashes: int
    issues: int


def missing_builds(project: Project) -> list[MissingBuild]:
    """List the builds that would name some frame, by crashes affected, OS libraries last."""
    rows = (
        TraceModule.objects.filter(trace__project=project, is_missing=True)
        .values("name", "build_id", "is_system")
        .annotate(
            crashes=Sum("trace__count"), issues=Count("trace__signature__issue", distinct=True)
        )
        .order_by("is_system", "-crashes", "name", "build_id")
    )
    return [MissingBuild(**row) for row in rows]
