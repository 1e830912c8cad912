"""A person's corrections to a crash: its facts, or the build that its stack is resolved with."""

from datetime import UTC

from django.utils import timezone

from ingest.counts import environments, ledger
from ingest.facts import EARLIEST, Facts, Metadata, metadata_time
from ingest.issues.triage import TriageError
from ingest.models import Crash, Project, Trace
from ingest.releases.app_versions import with_app_versions
from symbols.base.jobs import requeue

_OS_FIELDS = {"os_name", "os_version", "os_build"}


def correct_crash(crash: Crash, corrections: Metadata) -> Crash:
    """Override the report and the upload's metadata. The correction survives reprocessing."""
    if (moment := metadata_time(corrections)) and not EARLIEST <= moment <= timezone.now():
        raise TriageError(f"The time of a crash must lie between {EARLIEST.year} and now.")
    with Project.locked(crash.project_id) as project, ledger.recounting(project, [crash.pk]):
        crash = Crash.objects.with_facts().get(pk=crash.pk)
        facts = crash.facts.corrected(corrections)
        crash.corrections = _combined(crash.corrections, corrections, facts)
        crash.occurred_at = moment.astimezone(UTC) if moment else crash.occurred_at
        (facts,) = with_app_versions(project, [(crash, facts)])  # Its time has a say in them.
        environments.set_facts(project, {crash: facts})
        crash.save(update_fields=["corrections", "environment", "occurred_at"])
    return Crash.objects.with_stacks().get(pk=crash.pk)


def _combined(earlier: Metadata, later: Metadata, facts: Facts) -> Metadata:
    """Return one correction that gives these facts, though a field may have overridden another."""
    combined = earlier | later
    # A version's text may hold the OS's name and build too.
    restates_version = "os_version" in earlier and bool(later.keys() & _OS_FIELDS)
    if restates_version:
        combined["os_version"] = facts.version_label
    if restates_version or "os_name" in earlier:
        combined["os_name"] = facts.os_name
    if restates_version or "os_build" in earlier:
        combined["os_build"] = facts.os_build
    return combined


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
