"""Source bundles: keeping them with their build, and reading a file out of them."""

import json
import re
import zipfile
import zlib
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from crashboard.sentry.cli.models import SourceBundle
from symbols.base import storage
from symbols.base.text import storable
from symbols.binaries.contents import RefusalError
from symbols.builds import orphans
from symbols.models import Build

#: A bundle is a zip behind these bytes and a version.
MAGIC = b"SYSB"
#: How long a bundle waits for its build.
WAITING_TIME = timedelta(days=30)
# 47866357fc3cd1debe192e77b574784949c9ef99
_BUILD_ID = re.compile(r"[0-9a-f]{8,128}")
#: What `zipfile` and `json` raise for damaged, encrypted or too deeply nested content.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    RuntimeError,
    ValueError,
)


def read_source(build_id: str, path: str) -> str | None:
    """Return the text of a build's source file, by the path that its debug information gives.

    None says that no bundle has it in a readable form. Raises OutageError if the storage is down.
    """
    for bundle in SourceBundle.objects.filter(build_id=build_id):
        member = bundle.members.get(path)
        if member is None:
            continue
        try:
            with storage.scratch() as folder:
                storage.fetch(str(bundle.file), folder / "bundle")
                content = _read_member(folder / "bundle", member)
        except (FileNotFoundError, RefusalError):
            continue
        return storable(content).removeprefix("\N{BYTE ORDER MARK}")
    return None


def prepare(path: Path) -> SourceBundle | None:
    """Store a bundle's file and return its unsaved row, or None if it names no native build."""
    manifest = _read_manifest(path)
    build_id = str(manifest.get("code_id")).lower()
    if not _BUILD_ID.fullmatch(build_id):
        return None
    members = {}
    for member, entry in manifest["files"].items():
        if isinstance(entry, dict) and isinstance(entry.get("path"), str):
            members[storable(entry["path"])] = storable(member)
    stored = orphans.save_tracked(path, "sources")
    return SourceBundle(build_id=build_id, file=stored, members=members)


def _read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(_read_member(path, "manifest.json"))
    except _DAMAGE as error:
        raise RefusalError(f"The source bundle's manifest is no JSON ({error}).") from None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("files"), dict):
        raise RefusalError("The source bundle's manifest lists no files.")
    return manifest


def _read_member(path: Path, member: str) -> bytes:
    limit = settings.CRASHBOARD_MAX_SOURCE_FILE_BYTES
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            # `zipfile` bounds what it expands at a time only for these two.
            if archive.getinfo(member).compress_type not in {
                zipfile.ZIP_STORED,
                zipfile.ZIP_DEFLATED,
            }:
                raise zipfile.BadZipFile("it is not compressed with deflate")
            with archive.open(member) as stream:
                content = stream.read(limit + 1)
        except (*_DAMAGE, OSError) as error:
            cause = storable(str(error))[:200]
            raise RefusalError(f"The source bundle is truncated or damaged ({cause}).") from None
    if len(content) > limit:
        raise RefusalError(
            f"The source bundle's {member} has more bytes than "
            f"CRASHBOARD_MAX_SOURCE_FILE_BYTES ({limit:,})."
        )
    return content


def delete_with_build(instance: Build, **_: Any) -> None:
    _delete(SourceBundle.objects.filter(build_id=instance.build_id))


def sweep() -> None:
    """Delete the bundles whose build never came."""
    old = SourceBundle.objects.filter(created_at__lt=timezone.now() - WAITING_TIME)
    _delete(old.exclude(build_id__in=Build.objects.values("build_id")))


def _delete(bundles: QuerySet[SourceBundle]) -> None:
    for bundle in bundles.defer("members"):
        with transaction.atomic():
            orphans.delete_on_commit(str(bundle.file))
            bundle.delete()
