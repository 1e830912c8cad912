"""The job for a file whose chunks have all arrived: join them, check the whole, and pass it on."""

import hashlib
from contextlib import suppress
from functools import partial
from pathlib import Path

from django.db import transaction

from crashboard.sentry.cli import chunks, not_kept
from crashboard.sentry.cli.models import Assembly, Chunk
from symbols.base import jobs, storage
from symbols.base.errors import EmptyError, TooLargeError
from symbols.base.units import MB
from symbols.binaries.archives import read_head
from symbols.binaries.contents import RefusalError
from symbols.builds.receive import receive_build


class LostChunkError(Exception):
    """A chunk expired, or the storage lost it."""


def assemble_pending() -> int:
    """Assemble the files that are waiting, and return how many there were."""
    return jobs.drain(Assembly.objects.all(), _process)


def _process(lease: jobs.Lease[Assembly]) -> None:
    (assembly,) = lease.jobs
    try:
        with storage.scratch() as folder:
            _join(assembly, folder / "file")
            _pass_on(assembly, folder / "file")
    except LostChunkError:
        lease.rows().delete()  # so the client is asked for what is missing
        return
    except (RefusalError, EmptyError, TooLargeError) as error:
        jobs.finish(lease.rows(), Assembly.Status.REJECTED, str(error))
    else:
        _finish(lease, assembly)
    chunks.keep(assembly.chunks, chunks.SPENT_TIME)


def _join(assembly: Assembly, target: Path) -> None:
    whole = hashlib.sha1()
    with target.open("wb") as file:
        for checksum in assembly.chunks:
            content = _fetch(checksum, target.with_name("chunk"))
            whole.update(content)
            file.write(content)
    if whole.hexdigest() != assembly.checksum:
        raise RefusalError("Its chunks together do not have the file's SHA-1.")


def _fetch(checksum: str, copy: Path) -> bytes:
    rows = Chunk.objects.filter(checksum=checksum)
    with suppress(Chunk.DoesNotExist, FileNotFoundError):
        storage.fetch(str(rows.get().file), copy)
        content = copy.read_bytes()
        if hashlib.sha1(content).hexdigest() == checksum:
            return content
    chunks.delete(rows)
    raise LostChunkError


def _pass_on(assembly: Assembly, path: Path) -> None:
    """Give the assembly its `upload` or its `detail`."""
    assembly.detail = not_kept.reason_for(read_head(path)) or ""
    if not assembly.detail:
        with path.open("rb") as file:
            assembly.upload = receive_build(iter(partial(file.read, MB), b""), assembly.name)


@transaction.atomic
def _finish(lease: jobs.Lease[Assembly], assembly: Assembly) -> None:
    if lease.still_held():
        lease.rows().update(upload=assembly.upload)
        jobs.finish(lease.rows(), Assembly.Status.PROCESSED, assembly.detail)
