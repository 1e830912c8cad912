"""The job for an upload of builds: unpack, index, store."""

from collections import Counter
from dataclasses import asdict
from functools import partial
from pathlib import Path

from django.db import transaction

from symbols.base import jobs, storage
from symbols.base.errors import OutageError
from symbols.binaries import file_types, ids, local_files
from symbols.binaries.archives import Found, Skipped
from symbols.binaries.contents import FileKind, Identity, RefusalError
from symbols.binaries.index import VERSION as INDEX_VERSION
from symbols.binaries.index import Index
from symbols.binaries.indexer.process import Indexer
from symbols.builds import index_cache, limits, orphans
from symbols.builds.catalog import bump_revisions
from symbols.builds.commits import add_commit
from symbols.builds.delete import remove_from_storage
from symbols.builds.source_uploads import StoredSources, store_bundle
from symbols.builds.versions import add_version
from symbols.lookup.build_names import build_name, file_name_of, name_keys
from symbols.models import Build, BuildFile, BuildName, BuildUpload, Reindexing

#: An app has thousands of files that are no binaries, and an answer need not list them all.
MAX_SKIPPED_LISTED = 200


def index_pending() -> int:
    """Index the uploads that are waiting, and return how many there were."""
    if not jobs.due(BuildUpload.objects.all()).exists():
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
                    files.append(_store(indexer, binary, upload))
            except RefusalError as error:
                skipped.append(Skipped(binary.name, str(error)))
    _finish(lease, files, sources, skipped)


def _store(indexer: Indexer, binary: Found, upload: BuildUpload) -> BuildFile:
    sha256 = local_files.sha256(binary.path)
    identity = indexer.identify(binary.path, binary.name)
    known = BuildFile.objects.filter(sha256=sha256, build__build_id=identity.build_id).first()
    if known and storage.exists(str(known.file)):
        return _register(identity, known, binary.name, upload)
    _check_id_is_free(identity, sha256)
    index = Path(f"{binary.path}.index")
    _, capabilities = indexer.index(binary.path, index, binary.name, skip_huge_scan=True)
    index_version = Index(index).version
    file = BuildFile(
        name=file_name_of(binary.name) or build_name(identity, ""),
        size=binary.path.stat().st_size,
        sha256=sha256,
        kind=identity.kind,
        index=index_cache.publish(index, sha256),
        index_version=index_version,
        file=orphans.save_tracked(binary.path, "files"),
        **asdict(capabilities),
    )
    return _register(identity, file, binary.name, upload, lost=known)


def _check_id_is_free(identity: Identity, sha256: str) -> None:
    """Its sender chooses a mapping's id, and with two under one id any name could be wrong."""
    rivals = BuildFile.objects.filter(build__build_id=identity.build_id).exclude(sha256=sha256)
    if identity.kind != FileKind.MAPPING:
        rivals = rivals.filter(kind=FileKind.MAPPING)
    if rivals.exists():
        raise RefusalError(
            f"A different file is stored under the id {identity.build_id}. Give each mapping "
            "a UUID of its own, or delete the stored one first."
        )


@transaction.atomic
def _register(
    identity: Identity,
    file: BuildFile,
    name: str,
    upload: BuildUpload,
    lost: BuildFile | None = None,
) -> BuildFile:
    """Add a file, its names, app version and commit to its build, as far as they are new."""
    build, _ = Build.objects.select_for_update().get_or_create(
        build_id=identity.build_id,
        defaults={
            "short_id": ids.short_id(identity.build_id),
            "name": build_name(identity, name),
            "arch": identity.arch,
            "id_is_derived": identity.id_is_derived,
        },
    )
    _check_id_is_free(identity, file.sha256)  # again, now that the build is locked
    if lost:
        BuildFile.objects.filter(pk=lost.pk).delete()
        remove_from_storage(lost)
    stored = build.files.filter(sha256=file.sha256).first()
    if stored is None:
        if file.pk:
            raise OutageError("The build was deleted while it was uploaded again.")
        file.build = build
        file.save()
        if file.index_version < INDEX_VERSION:  # Its code is scanned in the background.
            Reindexing.objects.create(file=file)
    elif not file.pk:  # another worker was quicker
        remove_from_storage(file)
    new_keys = name_keys(identity, name) - set(build.names.values_list("key", flat=True))
    BuildName.objects.bulk_create(BuildName(build=build, key=key) for key in new_keys)
    if upload.app_version:
        add_version(build, upload.app_version, upload.created_at, upload.project_id)
    if upload.commit:
        add_commit(build, upload.commit, upload.created_at, upload.project_id)
    # A debug file has no name of its own, so its file's stood in.
    if identity.own_name and identity.kind == FileKind.BINARY:
        build.name = build_name(identity, name)
    build.save()
    if stored is None or new_keys:
        bump_revisions(build, is_upload=True)
    return stored or file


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
