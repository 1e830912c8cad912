"""Walking stored minidumps again, after a build that they lacked has arrived."""

import logging
from dataclasses import dataclass
from functools import partial

from django.db.models import Q

from ingest import changes
from ingest.models import Crash, LackedBuild, Project, Trace, Upload, Walk
from ingest.uploads.lacked_builds import save_lacked_builds
from ingest.uploads.read import UploadedCrash, read_upload
from ingest.uploads.stacks import Analyses, analyse_new_stacks
from ingest.uploads.store import is_better_copy, replace_crashes, store_crashes
from symbols.base.batches import chunked
from symbols.base.errors import OutageError
from symbols.base.jobs import Lease, drain, finish, requeue
from symbols.builds.catalog import StoredCatalog

logger = logging.getLogger(__name__)

BATCH_SIZE = 50
STEP_CRASHES = 10


def walk_pending() -> int:
    return drain(Walk.objects.all(), _walk_batch, batch_size=BATCH_SIZE)


def _walk_batch(lease: Lease[Walk]) -> None:
    catalog = StoredCatalog()
    for walk in lease.jobs:
        upload = Upload.objects.select_related("project").filter(pk=walk.pk).first()
        if not upload:  # It was deleted, and the walk with it.
            continue
        try:
            uploaded, _ = read_upload(upload, upload.project, catalog)
        except OutageError as error:
            logger.warning("A minidump waits for an outage to end: %s", error)
            lease.defer(walk)
            continue
        analyses, blocked = analyse_new_stacks(upload.project, uploaded, catalog)
        if blocked:
            lease.defer(walk)
        else:
            _Saving(lease, walk, analyses).run(upload.project_id, uploaded)


@dataclass
class _Saving:
    """Writing one upload's new stacks, in steps, since an archive may hold many dumps."""

    lease: Lease[Walk]
    walk: Walk
    analyses: Analyses

    def run(self, project_id: int, uploaded: list[UploadedCrash]) -> None:
        walked = [each for each in uploaded if each.is_walked]
        steps = [partial(self._save_stacks, chunk) for chunk in chunked(walked, STEP_CRASHES)]
        steps.append(partial(self._finish, walked))
        changes.for_each(project_id, steps, lambda project, step: step(project))

    def _save_stacks(self, walked: list[UploadedCrash], project: Project) -> None:
        if not self.lease.still_held(self.walk):
            return
        by_position = {each.position: each for each in walked}
        by_identity = {each.identity: each for each in walked if each.identity}
        stored = project.crashes.visible().with_facts().select_related("trace")
        own = Q(upload=self.walk.pk, position__in=by_position)

        changed: list[tuple[Crash, UploadedCrash]] = []
        for crash in stored.filter(own):
            if _differs(crash, by_position[crash.position]):
                changed.append((crash, by_position[crash.position]))
        if changed:
            new = Trace.objects.filter(pk__in=replace_crashes(project, changed, self.analyses))
            new.update(has_late_symbols=True)
            requeue(new)

        # A dump that came apart from its event may be the richer of the two by now.
        for crash in stored.filter(identity__in=by_identity).exclude(upload=self.walk.pk):
            assert crash.identity  # It was found by it.
            if is_better_copy(by_identity[crash.identity], crash):
                store_crashes(project, [by_identity[crash.identity]], self.analyses)

    def _finish(self, walked: list[UploadedCrash], project: Project) -> None:
        if self.lease.still_held(self.walk):
            LackedBuild.objects.filter(walk=self.walk).delete()
            save_lacked_builds(walked)
            finish(self.lease.rows(self.walk), Walk.Status.PROCESSED)


def _differs(crash: Crash, walked: UploadedCrash) -> bool:
    """Notes count too: a build may change no frame, yet outdate the note that asked for it."""
    notes = crash.details.get("notes", [])
    return crash.trace.digest != walked.trace_hash or notes != walked.crash.notes
