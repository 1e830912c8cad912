"""What to upload for each missing build."""

from dataclasses import dataclass

from django.db.models import Max

from ingest.crash import FrameStatus, Platform
from ingest.models import Project, Trace, TraceModule
from ingest.traces.missing_builds import MissingBuild
from symbols.lookup import advice


@dataclass(frozen=True)
class MissingBuildRow:
    build: MissingBuild
    #: Why one of its frames has no name, and what to upload.
    advice: str
    #: The issue of that frame.
    issue_id: int


def explain(project: Project, builds: list[MissingBuild]) -> list[MissingBuildRow]:
    """Pair each build with the advice from the latest trace that needs it."""
    modules = TraceModule.objects.filter(
        trace__project=project, is_missing=True, name__in={build.name for build in builds}
    )
    rows = modules.values_list("name", "build_id", "is_stripped").annotate(latest=Max("trace"))
    latest = {tuple(key): trace_id for *key, trace_id in rows}
    samples = {
        build: latest.get((build.name, build.build_id, build.is_stripped)) for build in builds
    }
    traces = Trace.objects.select_related("signature").only("packed_resolved", "signature__issue")
    found = traces.in_bulk(filter(None, samples.values()))
    explained = []
    for build, pk in samples.items():
        if pk in found:
            trace = found[pk]
            explained.append(
                MissingBuildRow(build, _advice(trace, build), trace.signature.issue_id)
            )
    return explained


def _advice(trace: Trace, build: MissingBuild) -> str:
    if build.is_mapping:
        return advice.missing_mapping(build.build_id)
    crash = trace.resolved
    if build.is_stripped:
        return advice.stripped(build.name, is_apple=crash.platform is Platform.APPLE)
    for frame in [*crash.frames, *crash.exception_frames]:
        is_in_build = (frame.module or "", frame.build_id or "") == (build.name, build.build_id)
        if is_in_build and frame.reason and frame.status is FrameStatus.MISSING_BUILD:
            return frame.reason
    return "Upload the binary that crashed, with its debug information."
