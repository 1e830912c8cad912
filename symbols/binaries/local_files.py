"""Inspecting local files before a command sends or imports them."""

import hashlib
import tempfile
from pathlib import Path

from symbols.binaries import archives
from symbols.binaries.contents import RefusalError
from symbols.binaries.file_types import is_build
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


def holds_builds(path: Path) -> bool:
    """Tell a binary, or an archive of some, from a crash report, a log or a bugreport zip."""
    if is_build(archives.read_head(path), path.name) or path.name.lower().endswith(PACKAGES):
        return True
    with tempfile.TemporaryDirectory(prefix="crashboard-") as folder:
        try:
            contents = archives.unpack(path, path.name, Path(folder), BuildLimits())
            return any(isinstance(entry, archives.Found) for entry in contents)
        except RefusalError:
            return False


def file_hashes(path: Path) -> set[str]:
    """Return the `sha256` that each binary in a file has on a server, once it is stored there.

    A server that lists them all needs no copy. The set is empty for a file that cannot be read.
    """
    with tempfile.TemporaryDirectory(prefix="crashboard-") as folder:
        try:
            contents = archives.unpack(path, path.name, Path(folder), BuildLimits())
            return {sha256(entry.path) for entry in contents if isinstance(entry, archives.Found)}
        except RefusalError:
            return set()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
