"""The pipeline that every upload goes through: read, resolve, sign, match, store."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import QuerySet

from ingest.issues.signals import crashes_arrived
from ingest.models import ArchiveListing, Project, Upload
from ingest.uploads.listings import new_listing, save_listings
from ingest.uploads.read import UploadedCrash, read_upload
from ingest.uploads.stacks import Analyses, analyse_new_stacks, keep_to_old_traces
from ingest.uploads.store import store_crashes
from symbols.base.batches import grouped
from symbols.base.errors import OutageError
from symbols.base.jobs import Lease, drain, finish
from symbols.builds.catalog import StoredCatalog

logger = logging.getLogger(__name__)

BATCH_SIZE = 200
#: Larger uploads go in smaller batches, which bounds a worker's memory. Most whole reports are of
#: the middle size.
SMALL_BYTES, MIDDLE_BYTES = 256 * 1024, 1024 * 1024
MIDDLE_BATCH_SIZE = 50
PORTION_FRAMES = 20_000


@dataclass
class Portion:
    """Uploads that are stored in one transaction."""

    uploads: list[Upload] = field(default_factory=list)
    crashes: list[UploadedCrash] = field(default_factory=list)
    #: The uploads that held no crash, each with the reason.
    rejected: dict[Upload, str] = field(default_factory=dict)
    listings: list[ArchiveListing] = field(default_factory=list)


def process_pending(uploads: QuerySet[Upload] | None = None, *, linger: float = 0) -> int:
    """Process due uploads, and return how many were taken.

    While uploads stream in, pausing for `linger` seconds lets more of them share each batch.
    """
    uploads = Upload.objects.all() if uploads is None else uploads
    middle = uploads.filter(size__gt=SMALL_BYTES, size__lte=MIDDLE_BYTES)
    taken = process_in_batches(uploads.filter(size__lte=SMALL_BYTES), BATCH_SIZE, linger)
    taken += process_in_batches(middle, MIDDLE_BATCH_SIZE, linger)
    return taken + drain(uploads.filter(size__gt=MIDDLE_BYTES), process)


def process_in_batches(uploads: QuerySet[Upload], batch_size: int, linger: float) -> int:
    def process_and_linger(lease: Lease[Upload]) -> None:
        process(lease)
        if 1 < len(lease.jobs) < batch_size:
            time.sleep(linger)

    return drain(uploads, process_and_linger, batch_size=batch_size)


def process(lease: Lease[Upload]) -> None:
    catalog = StoredCatalog()
    for project_id, uploads in grouped(lease.jobs, lambda upload: upload.project_id).items():
        project = Project.including_deleted.get(pk=project_id)
        for portion in read_in_portions(lease, uploads, project, catalog):
            keep_to_old_traces(project, portion.crashes)
            analyses, blocked = analyse_new_stacks(project, portion.crashes, catalog)
            if blocked:
                lease.defer(*blocked)
            with Project.locked(project_id) as locked:
                held = set(lease.still_held())
                crashes = [crash for crash in portion.crashes if crash.upload in held]
                save_listings(each for each in portion.listings if each.upload in held)
                store_and_signal(locked, crashes, analyses)
                for upload, reason in portion.rejected.items():
                    finish(lease.rows(upload), Upload.Status.REJECTED, reason)
                finish(lease.rows(*portion.uploads), Upload.Status.PROCESSED)


def store_and_signal(project: Project, crashes: list[UploadedCrash], analyses: Analyses) -> None:
    after = project.latest_serial()
    crash_ids = store_crashes(project, crashes, analyses)
    crashes_arrived.send(Project, project=project, crash_ids=crash_ids, after=after)


def read_in_portions(
    lease: Lease[Upload], uploads: list[Upload], project: Project, catalog: StoredCatalog
) -> Iterator[Portion]:
    """Bound the frames in memory, since even a small gzip can hold a great many crashes."""
    portion, frames = Portion(), 0
    for upload in uploads:
        try:
            crashes, contents = read_upload(upload, project, catalog)
        except OutageError as error:
            logger.warning("A minidump waits for an outage to end: %s", error)
            lease.defer(upload)
            continue
        portion.uploads.append(upload)
        portion.crashes += crashes
        if not crashes:
            portion.rejected[upload] = contents.detail
        if contents.files:
            portion.listings.append(new_listing(upload, contents.files))
            frames += len(portion.listings[-1].files)  # An entry takes about as much room.
        for each in crashes:
            frames += 1 + len(each.crash.frames) + len(each.crash.exception_frames)
        if frames > PORTION_FRAMES:
            yield portion
            portion, frames = Portion(), 0
    if portion.uploads:
        yield portion
