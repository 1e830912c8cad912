"""The files in the storage that hold uploads' bytes. `ingest.uploads.batches` writes them."""

import logging
from collections.abc import Mapping
from functools import lru_cache

import msgpack
from django.db import models

from ingest.compression import UnreadableError
from symbols.base import storage
from symbols.base.errors import OutageError
from symbols.base.jobs import Job, failed_index
from symbols.builds import outages

logger = logging.getLogger(__name__)

FOLDER = "uploads"


class UnavailableError(UnreadableError, OutageError):
    """The storage that holds an upload is down."""


class LostError(UnreadableError):
    """The storage has no file of a batch's name."""


class UploadBatch(Job):
    """Uploads of one project that share a file. It is pending while that must be written anew."""

    #: A MessagePack map from each upload's id, in hex, to its compressed bytes. Empty at first.
    file = models.FileField(blank=True, db_index=True)

    class Meta(Job.Meta):
        verbose_name_plural = "upload batches"
        indexes = [*Job.Meta.indexes, failed_index("uploadbatch")]

    def __str__(self) -> str:
        return f"Upload batch {self.pk}"


# A name is never used twice, so this cannot go stale. Reprocessing reads batch by batch.
@lru_cache(maxsize=2)
def read_batch_file(name: str) -> Mapping[str, bytes]:
    try:
        # One name for all files: a storage that hangs must not hold a thread for each of them.
        with outages.remembered(FOLDER):
            packed = storage.read(name)
    except FileNotFoundError:
        raise LostError(f"The upload was moved to the storage, which has no file {name}.") from None
    except OutageError as error:
        logger.warning("Cannot read %s: %s", name, error)  # Only the log may name hosts.
        raise UnavailableError(
            "The upload is kept in the storage, which is unavailable. Try again soon."
        ) from error
    try:
        return dict(msgpack.unpackb(packed))
    except (TypeError, ValueError) as error:
        raise UnreadableError(f"The upload's file in the storage, {name}, is damaged.") from error
