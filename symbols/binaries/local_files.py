"""Inspecting local files before a command sends or imports them."""

import hashlib
import tempfile
from pathlib import Path
from typing import NamedTuple

from symbols.binaries import archives, file_types
from symbols.binaries.contents import RefusalError
from symbols.binaries.limits import BuildLimits

#: Packages of code. One that holds no binary, or is damaged, is still not a crash report.
PACKAGES = (
    ".apk",
    ".apks",
    ".aab",
    ".aar",
    ".ipa",
    ".dsym.zip",
    ".dsyms.zip",
    ".xcarchive.zip",
    "symbols.zip",
)


class StoredFile(NamedTuple):
    sha256: str
    #: The same mapping may be needed under several UUIDs.
    mapping_uuid: str | None


def holds_builds(path: Path) -> bool:
    """Tell a build, or an archive of some, from a crash report, a log or a bugreport zip."""
    is_binary = file_types.is_binary(archives.read_head(path), path.name)
    if is_binary or path.name.lower().endswith(PACKAGES):
        return True
    with tempfile.TemporaryDirectory(prefix="crashboard-") as folder:
        try:
            contents = archives.unpack(path, path.name, Path(folder), BuildLimits())
            return any(isinstance(entry, archives.Found) for entry in contents)
        except RefusalError:
            return False


def is_mapping(path: Path) -> bool:
    return file_types.is_mapping(archives.read_head(path))


def is_source_bundle(path: Path) -> bool:
    return file_types.is_source_bundle(archives.read_head(path))


def stored_files(path: Path, name: str) -> set[StoredFile]:
    """Tell how a server lists each build in a file, once that is stored there.

    A server that lists them all needs no copy. The set is empty for a file that cannot be read.
    """
    with tempfile.TemporaryDirectory(prefix="crashboard-") as folder:
        try:
            contents = archives.unpack(path, name, Path(folder), BuildLimits())
            return {_stored_file(entry) for entry in contents if isinstance(entry, archives.Found)}
        except RefusalError:
            return set()


def _stored_file(found: archives.Found) -> StoredFile:
    uuid = file_types.mapping_uuid(found.name) if is_mapping(found.path) else None
    return StoredFile(sha256(found.path), uuid)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
