"""Having stored crashes follow, after a build has joined or left a release."""

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from ingest import changes
from ingest.issues import update_crashes
from ingest.models import Change, Crash, Project, TraceModule
from ingest.versions import spellings_of
from symbols.base.batches import chunked
from symbols.builds.versions import versions_for
from symbols.models import VersionEdit

BATCH_SIZE = 200
_IS_SENT = ~Q(sent_app_version="")


def follow_version_edits() -> None:
    """Start a `Change` for each trace whose crashes may be due another app version."""
    while edits := list(VersionEdit.objects.order_by("pk")[:BATCH_SIZE]):
        for project in Project.objects.all():
            # A batch that is being stored may have read the versions before these edits.
            with Project.locked(project.pk):
                pass
            trace_ids = sorted(_affected_traces(project, edits))
            changes.for_each(project.pk, chunked(trace_ids, changes.STEP_ROWS), _start)
        VersionEdit.objects.filter(pk__in=[edit.pk for edit in edits]).delete()


def _affected_traces(project: Project, edits: list[VersionEdit]) -> set[int]:
    releases, short_ids = {edit.release for edit in edits}, {edit.short_id for edit in edits}
    shipped = versions_for(project.pk)
    # A release's other builds count too, since it may now be ruled out for their crashes.
    in_releases = shipped.filter(release__in=releases).values("build__short_id")
    is_overruled = _IS_SENT & ~Q(sent_app_version=F("environment__app_version"))
    inherits = Q(inherits_app_version=True) | is_overruled
    found = _traces_with(project, Q(key__in=short_ids) | Q(key__in=in_releases), inherits)

    # A sender may now be overruled, because of the release that it named or of the crash's build.
    names_a_release = Q()
    for release in releases:
        # It may have more zeros, or a build number.
        names_a_release |= Q(sent_app_version__startswith=min(spellings_of(release), key=len))
    found.update(project.crashes.filter(names_a_release).values_list("trace", flat=True).distinct())
    for short_id in short_ids:
        versions = shipped.filter(build__short_id=short_id).values("version")
        names_another = _IS_SENT & ~Q(sent_app_version__in=versions)
        found |= _traces_with(project, Q(key=short_id), names_another)
    return found


def _traces_with(project: Project, module: Q, crash: Q) -> set[int]:
    modules = TraceModule.objects.filter(module, trace__project=project, is_system=False)
    has_such_a_crash = Exists(Crash.objects.filter(crash, trace=OuterRef("trace")))
    return set(modules.filter(has_such_a_crash).values_list("trace", flat=True))


def _start(project: Project, trace_ids: list[int]) -> None:
    not_begun = update_crashes.pending(project.pk).filter(trace__in=trace_ids, cursor={})
    queued = not_begun.filter(status=Change.Status.PENDING).values_list("trace", flat=True)
    traces = project.traces.filter(pk__in=set(trace_ids).difference(queued))
    Change.objects.bulk_create(
        Change.new(project.pk, Change.Kind.UPDATE_CRASHES, trace_id=pk, due_at=timezone.now())
        for pk in traces.values_list("pk", flat=True)
    )
