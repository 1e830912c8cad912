"""Checking, storing and sweeping the chunks that files are sent in."""

import gzip
import hashlib
import zlib
from collections.abc import Iterable
from datetime import timedelta
from typing import IO

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from crashboard.sentry.cli.models import Chunk
from symbols.base import deadline, storage
from symbols.base.batches import chunked
from symbols.base.errors import TooLargeError
from symbols.builds import orphans

#: How long a chunk waits for the rest of its file.
WAITING_TIME = timedelta(days=1)
#: How long it stays once its file is joined, since another file on its way may share it.
SPENT_TIME = timedelta(hours=1)
BATCH = 500


class BadChunkError(Exception):
    """A chunk is not what its sender says it is."""


def receive(checksum: str, part: IO[bytes], *, is_gzipped: bool) -> None:
    """Store a chunk that matches its checksum, unless it is stored already."""
    content = _read(part, is_gzipped)
    if hashlib.sha1(content).hexdigest() != checksum:
        raise BadChunkError(f"The chunk {checksum[:40]!r} does not have that SHA-1. Send it again.")
    if keep([checksum], WAITING_TIME):
        return
    _require_room(len(content))
    with storage.scratch() as folder:
        (folder / "chunk").write_bytes(content)
        name = orphans.save_tracked(folder / "chunk", "chunks")
    deadline.restart()
    fields = {"file": name, "size": len(content), "expires_at": timezone.now() + WAITING_TIME}
    _, is_new = Chunk.objects.get_or_create(checksum=checksum, defaults=fields)
    if not is_new:  # another request was quicker
        orphans.delete_on_commit(name)


def _read(part: IO[bytes], is_gzipped: bool) -> bytes:
    limit = settings.CRASHBOARD_MAX_CHUNK_BYTES
    try:
        content = (gzip.GzipFile(fileobj=part, mode="rb") if is_gzipped else part).read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadChunkError(f"A chunk's gzip is truncated or damaged ({error}).") from None
    if len(content) > limit:
        raise TooLargeError(f"A chunk has more bytes than CRASHBOARD_MAX_CHUNK_BYTES ({limit:,}).")
    return content


def _require_room(size: int) -> None:
    limit = settings.CRASHBOARD_MAX_STORED_CHUNK_BYTES
    if Chunk.objects.aggregate(size=Sum("size", default=0))["size"] + size > limit:
        raise TooLargeError(
            "The chunks of recent uploads have more bytes than CRASHBOARD_MAX_STORED_CHUNK_BYTES "
            f"({limit:,}). Try again later, or raise the limit."
        )


def keep(checksums: Iterable[str], duration: timedelta) -> dict[str, int]:
    """Keep these chunks for so long from now, and return the size of each that is stored."""
    sizes: dict[str, int] = {}
    for batch in chunked(set(checksums), BATCH):
        rows = Chunk.objects.filter(checksum__in=batch)
        rows.update(expires_at=timezone.now() + duration)
        sizes.update(rows.values_list("checksum", "size"))
    return sizes


def delete(rows: QuerySet[Chunk]) -> None:
    for checksum in list(rows.values_list("checksum", flat=True)):
        with transaction.atomic():
            # Asked for again, because a client may have been promised the chunk meanwhile.
            for chunk in rows.filter(checksum=checksum).select_for_update():
                orphans.delete_on_commit(str(chunk.file))
                chunk.delete()


def sweep() -> None:
    delete(Chunk.objects.filter(expires_at__lt=timezone.now()))
