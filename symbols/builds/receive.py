"""Accepting an upload of builds, and storing it for the indexer."""

import hashlib
from collections.abc import Iterable

from django.conf import settings

from symbols.base import deadline, storage
from symbols.base.errors import EmptyError, TooLargeError
from symbols.base.text import storable
from symbols.base.version_names import normalise
from symbols.binaries.contents import FileKind
from symbols.binaries.file_types import mapping_uuid
from symbols.builds import orphans
from symbols.lookup.build_names import file_name_of
from symbols.models import EVERY_PROJECT, BuildFile, BuildUpload


def build_too_large() -> TooLargeError:
    return TooLargeError(
        "The file has more bytes than CRASHBOARD_MAX_BUILD_BYTES "
        f"({settings.CRASHBOARD_MAX_BUILD_BYTES:,}). "
        "Send its binaries one by one, or raise the limit."
    )


def receive_build(
    chunks: Iterable[bytes],
    name: str,
    app_version: str = "",
    project_id: int | None = None,
    commit: str = "",
) -> BuildUpload:
    """Store a binary or an archive for the indexer. Raises OutageError if the storage is down."""
    checksum, size = hashlib.sha256(), 0
    with storage.scratch() as folder:
        with (folder / "upload").open("wb") as file:
            for chunk in chunks:
                size += len(chunk)
                if size > settings.CRASHBOARD_MAX_BUILD_BYTES:
                    raise build_too_large()
                checksum.update(chunk)
                file.write(chunk)
        if not size:
            raise EmptyError("The file is empty. Send a binary, or an archive that holds some.")
        stored = orphans.save_tracked(folder / "upload", "uploads")
    deadline.restart()
    return BuildUpload.objects.create(
        name=file_name_of(storable(name)),
        file=stored,
        size=size,
        sha256=checksum.hexdigest(),
        app_version=normalise(storable(app_version).strip())[:100],
        commit=commit,
        project_id=project_id or EVERY_PROJECT,
    )


def has_upload(sha256: str, name: str = "") -> bool:
    """Tell whether sending a file again would add nothing, because all its builds are stored."""
    if BuildFile.objects.filter(sha256=sha256).exclude(kind=FileKind.MAPPING).exists():
        return True
    uuid = mapping_uuid(name)
    for upload in BuildUpload.objects.filter(sha256=sha256, status=BuildUpload.Status.PROCESSED):
        if mapping_uuid(upload.name) == uuid:  # A mapping is another build under another name.
            # Its sources may have been replaced since.
            return not upload.sources and _is_still_stored(upload)
    return False


def _is_still_stored(upload: BuildUpload) -> bool:
    build_ids = {build["build_id"] for build in upload.builds}
    files = BuildFile.objects.filter(sha256__in=upload.file_hashes, build__build_id__in=build_ids)
    stored = list(files.values_list("sha256", "build__build_id"))
    has_all_files = {sha256 for sha256, _ in stored} == set(upload.file_hashes)
    return has_all_files and {build_id for _, build_id in stored} == build_ids
