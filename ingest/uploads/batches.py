"""Moving the bytes of processed uploads to the storage, many to a file.

A file for each upload would cost a request each, and more CPU than the crash itself. So uploads
are first assigned to a batch, whose job makes its file hold exactly their bytes. Deleting an upload
queues its batch again: the same job then writes a file without it, and deletes the old one.
"""

from collections.abc import Iterator
from typing import NamedTuple
from uuid import UUID

import msgpack
from django.conf import settings
from django.db import connection, transaction
from django.db.models.functions import Length

from ingest import changes
from ingest.models import Project, Upload, UploadBatch
from ingest.models.upload_batches import FOLDER, read_batch_file
from symbols.base import storage
from symbols.base.batches import grouped
from symbols.base.jobs import Lease, drain, finish
from symbols.base.units import MB
from symbols.builds import orphans

#: To read one upload is to fetch its whole batch. A larger upload has a batch to itself.
BATCH_BYTES = MB
BATCH_UPLOADS = 500
#: How many uploads one run assigns. Other periodic tasks wait for it.
RUN_UPLOADS = 10_000


class Candidate(NamedTuple):
    id: UUID
    project_id: int
    status: str
    compressed_size: int


def start_batches() -> None:
    """Assign the uploads that have been read, and are in no batch yet, to new batches."""
    if not settings.HAS_STORAGE_URL:
        return
    # The order makes the database go by the index. With pending uploads left out here, each run
    # would search through a whole backlog.
    unassigned = Upload.objects.filter(batch=None).exclude(status=Upload.Status.FAILED)
    rows = unassigned.order_by("batch_id").values_list(
        "pk", "project", "status", Length("compressed")
    )
    candidates = [Candidate(*row) for row in rows[:RUN_UPLOADS]]
    ready = [each for each in candidates if each.status != Upload.Status.PENDING]
    for project_id, uploads in grouped(ready, lambda each: each.project_id).items():
        changes.for_each(project_id, _in_batches(uploads), _start_batch)


def _in_batches(uploads: list[Candidate]) -> Iterator[list[UUID]]:
    ids: list[UUID] = []
    size = 0
    for upload in uploads:
        if ids and (len(ids) == BATCH_UPLOADS or size + upload.compressed_size > BATCH_BYTES):
            yield ids
            ids, size = [], 0
        ids.append(upload.id)
        size += upload.compressed_size
    yield ids


def _start_batch(project: Project, upload_ids: list[UUID]) -> None:
    """Deleting takes the project's lock too, so it always sees which batch to queue again."""
    Upload.objects.filter(pk__in=upload_ids, batch=None).update(batch=UploadBatch.objects.create())


def write_pending() -> int:
    return drain(UploadBatch.objects.all(), _write)


def _write(lease: Lease[UploadBatch]) -> None:
    (batch,) = lease.jobs
    project_id = batch.uploads.values_list("project", flat=True).first()
    if project_id is None:
        _delete(lease, batch)
        return
    name = _save_file(_contents(batch))
    with Project.locked(project_id):
        # One of its uploads may have been deleted meanwhile, or the job taken over.
        if not lease.still_held():
            orphans.delete_on_commit(name)
            return
        if batch.file:
            orphans.delete_on_commit(batch.file.name)
        else:
            _empty_rows(batch)
        lease.rows().update(file=name)
        finish(lease.rows(), UploadBatch.Status.PROCESSED)


def _contents(batch: UploadBatch) -> dict[str, bytes]:
    rows = batch.uploads.values_list("pk", "compressed")
    if not batch.file:
        return {pk.hex: bytes(compressed) for pk, compressed in rows}
    stored = read_batch_file(batch.file.name)
    return {pk.hex: stored[pk.hex] for pk, _ in rows}


def _save_file(contents: dict[str, bytes]) -> str:
    with storage.scratch() as folder:
        path = folder / "batch"
        path.write_bytes(msgpack.packb(contents))
        return orphans.save_tracked(path, FOLDER)


def _empty_rows(batch: UploadBatch) -> None:
    if connection.vendor != "sqlite":
        batch.uploads.update(compressed=b"")
        return
    # SQLite shrinks a row in place, and new rows never use that room. Assigning the rowid makes it
    # delete and insert the row instead, which merges the emptied pages and frees them.
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE ingest_upload SET compressed = x'', rowid = rowid WHERE batch_id = %s",
            [batch.pk],
        )


def _delete(lease: Lease[UploadBatch], batch: UploadBatch) -> None:
    # In an outage, asking first makes the job wait. Otherwise the file would stay until the sweep.
    has_file = bool(batch.file) and storage.exists(batch.file.name)
    with transaction.atomic():
        if lease.still_held():
            lease.rows().delete()
            if has_file:
                orphans.delete_on_commit(batch.file.name)
