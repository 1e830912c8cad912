"""The crash that an issue's page shows: its stack, and where and when it happened."""

from itertools import chain
from typing import Any, NamedTuple

from django.db.models import QuerySet

from crashboard.dashboard.presenters import issue_rows
from crashboard.dashboard.presenters.palette import Palette
from crashboard.devices.names import DeviceNames
from crashboard.sources.frames import could_show_source, sources_of
from crashboard.stats.os_versions import OsVersion
from crashboard.upstream.findings.rules import findings_for
from crashboard.upstream.reports.content import Report, private_title
from ingest.crash import Crash as ParsedCrash
from ingest.crash import FrameStatus
from ingest.issues import crash_paging
from ingest.models import Crash, Issue, Trace
from symbols.models import Build


class BuildChoice(NamedTuple):
    """A module that several builds fit."""

    module: str
    #: The id of the build that a person chose, or "".
    chosen: str
    builds: list[Build]


def stack_context(
    issue: Issue, trace: Trace, report: ParsedCrash, names: DeviceNames
) -> dict[str, Any]:
    title = private_title(report, issue.project.rules)
    text = Report(report, title, issue.count, device_name=names.name(report.device or ""))
    sources = sources_of(report, issue.project)
    return {
        "trace": trace,
        "has_other_signature": _has_other_signature(issue, trace),
        "report": report,
        "findings": findings_for(report),
        "markdown": text.document(),
        "sources": sources,
        "lacks_source": not sources and could_show_source(report, issue.project),
        "decisions": trace.decisions,
        "build_choices": _build_choices(trace, report),
        "lacks_builds": any(
            frame.status is FrameStatus.MISSING_BUILD or frame.needs_debug_file
            for frame in (*report.frames, *report.exception_frames)
        ),
    }


def occurrence_context(
    row: issue_rows.Row, crash: Crash, crashes: QuerySet[Crash], palette: Palette
) -> dict[str, Any]:
    """`crashes` are those that Older and Newer step through."""
    os_version = OsVersion.of(crash.environment)
    crashes = crashes.only("issue")
    return {
        "crash": crash,
        "os_version": os_version,
        "os_version_css": palette.css(os_version),
        "should_be_fixed": row.should_be_fixed(os_version),
        "older": crash_paging.older(crashes, crash).first(),
        "newer": crash_paging.newer(crashes, crash).first(),
    }


def _has_other_signature(issue: Issue, trace: Trace) -> bool:
    """Tell whether a stack is grouped by something other than the issue's main stack."""
    if trace.pk == issue.trace_id or not issue.trace:
        return False
    return trace.signature_id != issue.trace.signature_id


def _build_choices(trace: Trace, report: ParsedCrash) -> list[BuildChoice]:
    fitting = {}
    for frame in report.frames:
        if frame.module and (len(frame.candidates) > 1 or frame.module in trace.chosen):
            fitting[frame.module] = frame.candidates
    fitting_ids = set(chain.from_iterable(fitting.values()))
    builds = Build.objects.filter(build_id__in=fitting_ids).prefetch_related("versions")
    choices = []
    for module, build_ids in fitting.items():
        candidates = [build for build in builds if build.build_id in build_ids]
        choices.append(BuildChoice(module, trace.chosen.get(module, ""), candidates))
    return choices
