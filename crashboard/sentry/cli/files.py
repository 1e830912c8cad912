"""The files that a client announces: starting their assembly, and telling how far each is."""

from dataclasses import dataclass, field
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from crashboard.sentry.cli import chunks, not_kept
from crashboard.sentry.cli.models import Assembly
from symbols.base import storage
from symbols.base.batches import chunked
from symbols.base.jobs import Job
from symbols.builds.receive import build_too_large
from symbols.builds.source_uploads import has_sources_of
from symbols.models import BuildFile, BuildUpload

#: One run of the client asks many times. A later run gets a new try, as a limit may have changed.
REFUSAL_TIME = timedelta(minutes=1)
#: How long an assembly that stored nothing is remembered.
MEMORY_TIME = timedelta(days=30)


@dataclass
class File:
    checksum: str
    name: str
    chunks: list[str]
    debug_id: str = ""
    #: What `announce` found.
    missing_chunks: list[str] = field(default_factory=list)
    is_too_large: bool = False


@dataclass(frozen=True)
class Outcome:
    #: `not_found`, `assembling`, `ok` or `error`, in the protocol's words.
    state: str
    detail: str | None = None
    #: What the client prints beside a finished file's name, such as its architecture.
    label: str = ""
    waits_for: Job | None = None


def announce(files: list[File]) -> None:
    """Queue each new file whose chunks are all here, and note what the others are missing."""
    known = _assemblies(files)
    new, needed = [], []
    for file in files:
        assembly = known.get(file.checksum)
        if assembly and _still_holds(assembly, file):
            continue
        if assembly:
            assembly.delete()
        new.append(file)
        needed += file.chunks
    sizes = chunks.keep(needed, chunks.WAITING_TIME)
    complete = []
    for file in new:
        file.missing_chunks = [chunk for chunk in dict.fromkeys(file.chunks) if chunk not in sizes]
        file.is_too_large = _least_size(file, sizes) > settings.CRASHBOARD_MAX_BUILD_BYTES
        if not file.missing_chunks and not file.is_too_large:
            complete.append(Assembly(checksum=file.checksum, name=file.name, chunks=file.chunks))
    for batch in chunked(complete, chunks.BATCH):
        Assembly.objects.bulk_create(batch, ignore_conflicts=True)


def outcomes(files: list[File]) -> dict[str, Outcome]:
    """Tell how far each announced file is, by its checksum."""
    known = _assemblies(files)
    found = {}
    for file in files:
        if file.checksum in known:
            found[file.checksum] = _outcome_of(known[file.checksum])
        elif file.is_too_large:
            found[file.checksum] = Outcome("error", str(build_too_large()))
        else:
            found[file.checksum] = Outcome("not_found")
    refused = [known[checksum].pk for checksum in known if found[checksum].state == "error"]
    for batch in chunked(refused, chunks.BATCH):
        Assembly.objects.filter(pk__in=batch).update(refusal_told_at=timezone.now())
    return found


def sweep() -> None:
    old = Assembly.objects.filter(created_at__lt=timezone.now() - MEMORY_TIME)
    unused = old.exclude(upload__status=Job.Status.PROCESSED).exclude(status=Job.Status.PENDING)
    for batch in chunked(list(unused.values_list("pk", flat=True)), chunks.BATCH):
        Assembly.objects.filter(pk__in=batch).delete()


def _assemblies(files: list[File]) -> dict[str, Assembly]:
    names = {file.checksum: file.name for file in files}
    rows = Assembly.objects.select_related("upload")
    found = {}
    for batch in chunked(names, chunks.BATCH):
        for assembly in rows.filter(checksum__in=batch):
            if assembly.name == names[assembly.checksum]:
                found[assembly.checksum] = assembly
    return found


def _least_size(file: File, sizes: dict[str, int]) -> int:
    """Every chunk but the last is full, so a file can be refused before it is sent."""
    size = 0
    for chunk in file.chunks[:-1]:
        size += sizes.get(chunk, settings.CRASHBOARD_MAX_CHUNK_BYTES)
    return size + sizes.get(file.chunks[-1], 1)


def _still_holds(assembly: Assembly, file: File) -> bool:
    """Tell whether an earlier assembly of the file spares the client sending it again."""
    if _outcome_of(assembly).state == "error":
        told_at = assembly.refusal_told_at or timezone.now()
        return assembly.chunks == file.chunks and timezone.now() - told_at < REFUSAL_TIME
    if assembly.upload and assembly.upload.status == Job.Status.PROCESSED:
        return _is_stored(assembly.upload)
    return True


def _is_stored(upload: BuildUpload) -> bool:
    """Its builds or sources may have been deleted since, or lost by the storage."""
    build_ids = [build["build_id"] for build in upload.builds]
    stored = BuildFile.objects.filter(build__build_id__in=build_ids, sha256__in=upload.file_hashes)
    present = {file.sha256 for file in stored if storage.exists(str(file.file))}
    return present == set(upload.file_hashes) and has_sources_of(upload)


def _outcome_of(assembly: Assembly) -> Outcome:
    job = assembly.latest_job
    if job.status == Job.Status.PENDING:
        return Outcome("assembling", waits_for=job)
    if job.status != Job.Status.PROCESSED and not job.detail.startswith(not_kept.HARMLESS_REFUSALS):
        return Outcome("error", job.detail)
    if assembly.upload and assembly.upload.sources:
        return Outcome("ok", label="sources")
    if assembly.upload and assembly.upload.builds:
        return Outcome("ok", label=", ".join(build["arch"] for build in assembly.upload.builds))
    return Outcome("ok", job.detail, label="not kept")
