"""Inserting an upload durably, with group commit on SQLite."""

import threading

from django.db import connection

from ingest.models import Upload
from symbols.base.commit_queue import CommitQueue, holding
from symbols.base.units import MB

LARGE_BYTES = MB

#: Large uploads queue one at a time, so that a small one never waits for several to be written.
_large_writer = threading.Lock()


def _save(uploads: list[Upload]) -> None:
    if len(uploads) == 1:
        uploads[0].save(force_insert=True)
    else:
        Upload.objects.bulk_create(uploads)


_queue = CommitQueue(_save)


def insert(upload: Upload) -> None:
    """Return once the row is committed, or is part of the caller's transaction."""
    if connection.in_atomic_block:
        _queue.commit(upload)
    elif connection.vendor != "sqlite":  # PostgreSQL groups commits by itself.
        upload.save(force_insert=True)
    elif len(upload.compressed) > LARGE_BYTES:
        with holding(_large_writer):
            _queue.commit(upload)
    else:
        _queue.commit(upload)
