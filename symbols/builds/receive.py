"""Accepting an upload of builds, and storing it for the indexer."""

import hashlib
from collections.abc import Iterable

from django.conf import settings

from symbols.base import deadline, storage
from symbols.base.errors import EmptyError, TooLargeError
from symbols.base.text import storable
from symbols.builds import orphans
from symbols.lookup.build_names import file_name_of
from symbols.models import BuildFile, BuildUpload


def build_too_large() -> TooLargeError:
    return TooLargeError(
        "The file has more bytes than CRASHBOARD_MAX_BUILD_BYTES "
        f"({settings.CRASHBOARD_MAX_BUILD_BYTES:,}). "
        "Send its binaries one by one, or raise the limit."
    )


def receive_build(chunks: Iterable[bytes], name: str, app_version: str = "") -> BuildUpload:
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
        app_version=storable(app_version).strip()[:255],
    )


def has_upload(sha256: str) -> bool:
    """Tell whether sending a file again would add nothing, because all its builds are stored."""
    if BuildFile.objects.filter(sha256=sha256).exists():
        return True
    upload = BuildUpload.objects.filter(sha256=sha256, status=BuildUpload.Status.PROCESSED).first()
    if upload is None:
        return False
    stored = BuildFile.objects.filter(sha256__in=upload.file_hashes)
    return stored.count() == len(upload.file_hashes)
