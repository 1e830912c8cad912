"""A person's corrections to a crash: its facts, or the build that its stack is resolved with."""

from datetime import UTC

from django.utils import timezone

from ingest.counts import environments, ledger
from ingest.facts import EARLIEST, Metadata, metadata_time
from ingest.issues.triage import TriageError
from ingest.models import Crash, Project, Trace
from symbols.base.jobs import requeue


def correct_crash(crash: Crash, corrections: Metadata) -> Crash:
    """Override the report and the upload's metadata. The correction survives reprocessing."""
    if (moment := metadata_time(corrections)) and not EARLIEST <= moment <= timezone.now():
        raise TriageError(f"The time of a crash must lie between {EARLIEST.year} and now.")
    with Project.locked(crash.project_id) as project, ledger.recounting(project, [crash.pk]):
        crash = Crash.objects.with_facts().get(pk=crash.pk)
        facts = crash.facts.corrected(corrections)
        # A new version can override an earlier correction of the OS's name or build.
        earlier = crash.corrections | {
            name: getattr(facts, name)
            for name in crash.corrections.keys() & {"os_name", "os_build"}
        }
        environments.set_facts(project, {crash: facts})
        Crash.objects.filter(pk=crash.pk).update(
            corrections=earlier | corrections,
            environment=crash.environment_id,
            occurred_at=moment.astimezone(UTC) if moment else crash.occurred_at,
        )
    return Crash.objects.with_stacks().get(pk=crash.pk)


def choose_build(trace: Trace, module: str, build_id: str) -> None:
    """Pick one of the builds that fit a module, or with "" undo the choice."""
    fitting = set()
    for frame in trace.resolved.frames:
        if frame.module == module:
            fitting.update(frame.candidates)
    if build_id and build_id not in fitting:
        raise TriageError(f"Build {build_id} is not among those that fit {module} in this stack.")
    with Project.locked(trace.project_id):
        row = Trace.objects.filter(pk=trace.pk)
        chosen = row.values_list("chosen", flat=True).get() | {module: build_id}
        row.update(chosen={name: build for name, build in chosen.items() if build})
        requeue(row)
