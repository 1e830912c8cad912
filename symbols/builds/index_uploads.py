"""The job for an upload of builds: unpack, index, store."""

from collections import Counter
from functools import partial

from django.db import transaction

from symbols.base import jobs, storage
from symbols.binaries import file_types, local_files
from symbols.binaries.archives import Skipped
from symbols.binaries.contents import RefusalError
from symbols.binaries.indexer.process import Indexer
from symbols.builds import limits, orphans
from symbols.builds.source_uploads import StoredSources, store_bundle
from symbols.builds.store import store_file
from symbols.models import BuildFile, BuildUpload

#: An app has thousands of files that are no binaries, and an answer need not list them all.
MAX_SKIPPED_LISTED = 200


def index_pending() -> int:
    """Index the uploads that are waiting, and return how many there were."""
    if not jobs.has_due(BuildUpload):
        return 0
    with Indexer(limits.configured_build_limits()) as indexer:
        return jobs.drain(BuildUpload.objects.all(), partial(_process, indexer))


def _process(indexer: Indexer, lease: jobs.Lease[BuildUpload]) -> None:
    # Each binary is committed by itself, so no lock is held for long. Storing one twice is
    # harmless, which makes it safe to take over an upload that was left half done.
    (upload,) = lease.jobs
    files: list[BuildFile] = []
    sources: list[StoredSources] = []
    with storage.scratch() as folder:
        storage.fetch(str(upload.file), folder / "upload")
        try:
            found, skipped = indexer.unpack(folder / "upload", upload.name, folder)
        except RefusalError as error:
            found, skipped = [], [Skipped(upload.name, str(error))]
        for binary in found:
            try:
                if local_files.is_source_bundle(binary.path):
                    stored, left_out = store_bundle(indexer, binary.path)
                    sources.append(stored)
                    skipped += left_out
                else:
                    files.append(store_file(indexer, binary, upload))
            except RefusalError as error:
                skipped.append(Skipped(binary.name, str(error)))
    _finish(lease, files, sources, skipped)


@transaction.atomic
def _finish(
    lease: jobs.Lease[BuildUpload],
    files: list[BuildFile],
    sources: list[StoredSources],
    skipped: list[Skipped],
) -> None:
    for upload in lease.still_held():
        # A later file may have renamed its build.
        builds = {file.build.build_id: file.build for file in files}.values()
        skipped.sort(key=lambda entry: entry.reason in file_types.UNREMARKABLE)
        lease.rows().update(
            builds=[{"build_id": b.build_id, "name": b.name, "arch": b.arch} for b in builds],
            sources=[entry._asdict() for entry in sources],
            skipped=[entry._asdict() for entry in _shortened(skipped)],
            file_hashes=sorted({file.sha256 for file in files}),
            file="",
        )
        if files or sources:
            jobs.finish(lease.rows(), BuildUpload.Status.PROCESSED)
        else:
            jobs.finish(lease.rows(), BuildUpload.Status.REJECTED, _refusal(upload, skipped))
        orphans.delete_on_commit(str(upload.file))


def _shortened(skipped: list[Skipped]) -> list[Skipped]:
    listed, rest = skipped[:MAX_SKIPPED_LISTED], skipped[MAX_SKIPPED_LISTED:]
    counts = Counter(entry.reason for entry in rest).most_common(MAX_SKIPPED_LISTED)
    return listed + [Skipped(f"{count:,} more", reason) for reason, count in counts]


def _refusal(upload: BuildUpload, skipped: list[Skipped]) -> str:
    """Say why nothing was stored, by the most specific of the reasons."""
    if skipped and skipped[0].name == upload.name:
        return skipped[0].reason
    if skipped and skipped[0].reason not in file_types.UNREMARKABLE:
        return f"Nothing in it was usable. {skipped[0].name}: {skipped[0].reason}"
    return file_types.NO_BUILDS
