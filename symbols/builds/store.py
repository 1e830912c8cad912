"""Indexing one file of an upload, and adding it to its build. Doing so twice is harmless."""

from dataclasses import asdict
from pathlib import Path

from django.db import transaction

from symbols.base import storage
from symbols.base.errors import OutageError
from symbols.binaries import ids, local_files
from symbols.binaries.archives import Found
from symbols.binaries.contents import FileKind, Identity, RefusalError
from symbols.binaries.index import VERSION as INDEX_VERSION
from symbols.binaries.index import Index
from symbols.binaries.indexer.process import Indexer
from symbols.builds import index_cache, orphans
from symbols.builds.catalog import bump_revisions
from symbols.builds.commits import add_commit
from symbols.builds.delete import remove_from_storage
from symbols.builds.versions import add_version
from symbols.lookup.build_names import build_name, file_name_of, name_keys
from symbols.models import Build, BuildFile, BuildName, BuildUpload, Reindexing


def store_file(indexer: Indexer, binary: Found, upload: BuildUpload) -> BuildFile:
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
    """Add what is new to the file's build. `lost` is an earlier copy that the storage has lost."""
    build = _lock_build(identity, name)
    _check_id_is_free(identity, file.sha256)  # again, now that the build is locked
    if lost:
        BuildFile.objects.filter(pk=lost.pk).delete()
        remove_from_storage(lost)
    stored = build.files.filter(sha256=file.sha256).first()
    if stored is None:
        _add_file(build, file)
    elif not file.pk:  # another worker was quicker
        remove_from_storage(file)
    has_new_names = _add_names(build, identity, name)
    if upload.app_version:
        add_version(build, upload.app_version, upload.created_at, upload.project_id)
    if upload.commit:
        add_commit(build, upload.commit, upload.created_at, upload.project_id)
    if stored is None or has_new_names:
        bump_revisions(build, is_upload=True)
    return stored or file


def _lock_build(identity: Identity, name: str) -> Build:
    build, _ = Build.objects.select_for_update().get_or_create(
        build_id=identity.build_id,
        defaults={
            "short_id": ids.short_id(identity.build_id),
            "name": build_name(identity, name),
            "arch": identity.arch,
            "id_is_derived": identity.id_is_derived,
        },
    )
    return build


def _add_file(build: Build, file: BuildFile) -> None:
    if file.pk:
        raise OutageError("The build was deleted while it was uploaded again.")
    file.build = build
    file.save()
    if file.index_version < INDEX_VERSION:  # Its code is scanned in the background.
        Reindexing.objects.create(file=file)


def _add_names(build: Build, identity: Identity, name: str) -> bool:
    """Record the names that a crash may know the build by, and tell whether any is new."""
    new_keys = name_keys(identity, name) - set(build.names.values_list("key", flat=True))
    BuildName.objects.bulk_create(BuildName(build=build, key=key) for key in new_keys)
    # A debug file has no name of its own, so its file's stood in until the binary came.
    if identity.own_name and identity.kind == FileKind.BINARY:
        build.name = build_name(identity, name)
        build.save(update_fields=["name"])
    return bool(new_keys)
