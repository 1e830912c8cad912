"""The way of a crash: read, resolve, sign, store."""

import time
from collections.abc import Iterator

from django.db.models import QuerySet

from ingest.models import Project, Upload
from ingest.traces.analyse import Analysis, analyse
from ingest.uploads.read import UploadedCrash, read_upload
from ingest.uploads.store import find_traces, store_crashes
from symbols.base.batches import grouped
from symbols.base.jobs import Lease, drain, finish
from symbols.builds.catalog import StoredCatalog

BATCH_SIZE = 200
#: Larger uploads are read one at a time, which bounds a worker's memory.
BATCHED_BYTES = 256 * 1024
PORTION_FRAMES = 20_000

Readings = dict[Upload, tuple[list[UploadedCrash], str]]


def process_pending(uploads: QuerySet[Upload] | None = None, *, linger: float = 0) -> int:
    """Process due uploads, and return how many were taken.

    While uploads stream in, pausing for `linger` seconds lets more of them share each batch.
    """

    def process_and_linger(claim: Lease[Upload]) -> None:
        process(claim)
        if 1 < len(claim.jobs) < BATCH_SIZE:
            time.sleep(linger)

    uploads = Upload.objects.all() if uploads is None else uploads
    small = drain(
        uploads.filter(size__lte=BATCHED_BYTES), process_and_linger, batch_size=BATCH_SIZE
    )
    return small + drain(uploads.filter(size__gt=BATCHED_BYTES), process)


def process(claim: Lease[Upload]) -> None:
    catalog = StoredCatalog()
    for project_id, uploads in grouped(claim.jobs, lambda upload: upload.project_id).items():
        project = Project.objects.get(pk=project_id)
        for readings in read_in_portions(uploads, project):
            sightings = [sighting for found, _ in readings.values() for sighting in found]
            analyses = analyse_new_stacks(project, sightings, catalog)

            with Project.locked(project_id) as locked:
                held = set(claim.still_held())
                store_crashes(locked, [s for s in sightings if s.upload in held], analyses)
                for upload, (found, reason) in readings.items():
                    if not found:
                        finish(claim.rows(upload), Upload.Status.REJECTED, reason)
                finish(claim.rows(*readings), Upload.Status.PROCESSED)


def read_in_portions(uploads: list[Upload], project: Project) -> Iterator[Readings]:
    """A small gzip can hold a great many crashes, so a batch is not always held at once."""
    readings: Readings = {}
    frames = 0
    for upload in uploads:
        found, _ = readings[upload] = read_upload(upload, project)
        frames += sum(1 + len(s.crash.frames) + len(s.crash.exception_frames) for s in found)
        if frames > PORTION_FRAMES or upload is uploads[-1]:
            yield readings
            readings, frames = {}, 0


def analyse_new_stacks(
    project: Project, sightings: list[UploadedCrash], catalog: StoredCatalog
) -> dict[str, Analysis]:
    """Resolve and sign each stack that the project has not seen before."""
    crashes = {sighting.digest: sighting.crash for sighting in reversed(sightings)}
    known = find_traces(project, crashes)
    return {
        digest: analyse(crash, project, catalog)
        for digest, crash in crashes.items()
        if digest not in known
    }
