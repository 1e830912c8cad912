"""The builds and debug files that a project's traces need and the installation lacks."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from ingest.models import Project, TraceModule
from symbols.binaries import mapping_table


@dataclass(frozen=True)
class MissingBuild:
    name: str
    build_id: str
    is_system: bool
    #: The build is stored without the names, so what is missing is its debug file.
    is_stripped: bool
    crashes: int
    issues: int

    @property
    def is_mapping(self) -> bool:
        return self.name == mapping_table.NAME

    @property
    def needs(self) -> str:
        if self.is_mapping:
            return "mapping"
        return "debug_file" if self.is_stripped else "build"


def missing_builds(project: Project) -> list[MissingBuild]:
    """List the builds that would name some frame, by crashes affected, OS libraries last."""
    rows = (
        TraceModule.objects.filter(trace__project=project, is_missing=True)
        .values("name", "build_id", "is_system", "is_stripped")
        .annotate(
            crashes=Sum("trace__count"), issues=Count("trace__signature__issue", distinct=True)
        )
        .order_by("is_system", "-crashes", "name", "build_id", "is_stripped")
    )
    return [MissingBuild(**row) for row in rows]
