"""Source bundles: the source files of one build, in the format that sentry-cli also writes.

A bundle is a zip behind a short header. Its manifest names the build, and gives each member's path
in the debug information. Neither a member's name nor that path is ever used as a file's name.
"""

import hashlib
import json
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from symbols.base import encoding
from symbols.base.text import storable
from symbols.binaries.archives import CORRUPTION_ERRORS, Found, Skipped
from symbols.binaries.contents import RefusalError
from symbols.binaries.file_types import SOURCE_BUNDLE_MAGIC
from symbols.binaries.limits import BuildLimits

HEADER = SOURCE_BUNDLE_MAGIC + (2).to_bytes(4, "little")
MANIFEST = "manifest.json"
#: A database index cannot hold much longer ones.
MAX_PATH_BYTES = 2000
NOT_NATIVE = "Crashboard keeps only the sources of native builds with an id."
# 47866357fc3cd1debe192e77b574784949c9ef99
_BUILD_ID = re.compile(r"[0-9a-f]{8,128}")


class UnpackedBundle(NamedTuple):
    build_id: str
    #: Each file's path in the debug information, and a copy of it in UTF-8.
    files: list[Found]
    skipped: list[Skipped]


def decode(data: bytes) -> str:
    """Return a source file's text. Raises RefusalError if it is binary."""
    text = encoding.decode(data)
    if "\0" in text:
        raise RefusalError("It is not text.")
    return text


def text_hash(text: str) -> str:
    """The server stores a text under this, and a client compares it to skip a stored file."""
    return hashlib.sha256(text.encode()).hexdigest()


def check_size(size: int, limits: BuildLimits) -> None:
    if size > limits.source_file_bytes:
        raise RefusalError(f"It has more bytes than {limits.describe('source_file_bytes')}.")


def write(target: Path, build_id: str, files: Iterable[tuple[str, str]]) -> None:
    """Pack (path, text) pairs."""
    entries = {}
    with target.open("wb") as file:
        file.write(HEADER)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for number, (path, text) in enumerate(files):
                archive.writestr(f"files/{number}", text)
                entries[f"files/{number}"] = {"type": "source", "path": path}
            archive.writestr(MANIFEST, json.dumps({"code_id": build_id, "files": entries}))


def unpack(bundle: Path, folder: Path, limits: BuildLimits) -> UnpackedBundle:
    """Copy a bundle's files to `folder`, under numbered names."""
    with bundle.open("rb") as file:
        try:
            return _unpack(zipfile.ZipFile(file), folder, limits)
        # `zipfile` raises the others for a missing or encrypted member.
        except (*CORRUPTION_ERRORS, KeyError, RuntimeError) as error:
            cause = storable(str(error))[:200]
            raise RefusalError(f"The source bundle is truncated or damaged ({cause}).") from None


def _unpack(archive: zipfile.ZipFile, folder: Path, limits: BuildLimits) -> UnpackedBundle:
    manifest = _read_manifest(archive, limits)
    build_id = str(manifest.get("code_id")).lower()
    if not _BUILD_ID.fullmatch(build_id):
        raise RefusalError(NOT_NATIVE)
    members = {}
    for name, entry in manifest["files"].items():
        if isinstance(entry, dict) and isinstance(entry.get("path"), str):
            members[storable(entry["path"])] = archive.getinfo(name)
    _check_totals(list(members.values()), limits)

    unpacked = UnpackedBundle(build_id, [], [])
    for number, (path, member) in enumerate(members.items()):
        try:
            _check_file(path, member, limits)
            text = decode(_read(archive, member))
        except RefusalError as error:
            unpacked.skipped.append(Skipped(path[:MAX_PATH_BYTES], str(error)))
        else:
            (folder / str(number)).write_bytes(text.encode())
            unpacked.files.append(Found(path, folder / str(number)))
    return unpacked


def _read_manifest(archive: zipfile.ZipFile, limits: BuildLimits) -> dict[str, Any]:
    member = archive.getinfo(MANIFEST)
    if member.file_size > limits.source_file_bytes:
        limit = limits.describe("source_file_bytes")
        raise RefusalError(f"The source bundle's manifest has more bytes than {limit}.")
    try:
        manifest = json.loads(_read(archive, member))
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"The source bundle's manifest is no JSON ({error}).") from None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("files"), dict):
        raise RefusalError("The source bundle's manifest lists no files.")
    return manifest


def _check_totals(members: list[zipfile.ZipInfo], limits: BuildLimits) -> None:
    if len(members) > limits.archive_members:
        limit = limits.describe("archive_members")
        raise RefusalError(f"The source bundle has more files than {limit}.")
    sizes = [member.file_size for member in members if member.file_size <= limits.source_file_bytes]
    if sum(sizes) > limits.source_bundle_bytes:
        limit = limits.describe("source_bundle_bytes")
        raise RefusalError(f"The source bundle expands to more bytes than {limit}.")


def _check_file(path: str, member: zipfile.ZipInfo, limits: BuildLimits) -> None:
    check_size(member.file_size, limits)
    if len(path.encode()) > MAX_PATH_BYTES:
        raise RefusalError(f"Its path has more than {MAX_PATH_BYTES:,} bytes.")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Expand no more than the size that a member states, which is what the limits were held to."""
    # `zipfile` bounds what it expands at a time only for these two.
    if member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise zipfile.BadZipFile("it is not compressed with deflate")
    if member.header_offset < 0:
        raise zipfile.BadZipFile("its start is missing")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)
