"""From a path on the machine that made a build to the path in its repository."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

#: As a prefix, it stands for every relative path.
RELATIVE = "."
#: In a prefix, it stands for any one folder, such as a CI job's number.
ANY_FOLDER = "*"
# "C:" in "C:/src/app"
_DRIVE = re.compile(r"[a-z]:(?=/|$)", re.IGNORECASE | re.ASCII)
#: What a build generates or downloads. It may lie in a checkout, but it is in no commit.
_NOT_COMMITTED = re.compile(
    r"""
    (?:^|/)
    (?: \.cxx | \.externalNativeBuild | \.gradle | build/(?:generated|intermediates)
      | CMakeFiles | _deps | vcpkg_installed | \.conan2? | bazel-out | buck-out
      | DerivedData | DerivedSources | SourcePackages | \.build | Carthage/Build
      | node_modules | \.pub-cache | \.symlinks | \.cargo
    )/
    | (?:^|/) (?: <[^/]*> | @__swiftmacro_[^/]* ) $     # "<compiler-generated>"
    """,
    re.VERBOSE,
)


class Prefix(NamedTuple):
    """A folder of the build machine, and the repository's folder that it is: "" for the root."""

    path: str
    folder: str = ""


def normalise(path: str) -> str:
    """Write a path with forward slashes, and without the ".." that build systems leave in it."""
    return posixpath.normpath(path.replace("\\", "/").removeprefix("//?/"))


def is_absolute(path: str) -> bool:
    return path.startswith("/") or bool(_DRIVE.match(path))


def is_committed(path: str) -> bool:
    """Tell whether a normalised path may be that of a file in a repository."""
    return not _NOT_COMMITTED.search(path)


def in_repository(path: str, prefixes: Iterable[Prefix]) -> str | None:
    """Return a file's path in the repository, by the longest prefix that it lies under."""
    path = normalise(path)
    for prefix in sorted(prefixes, key=_specificity, reverse=True):
        if rest := below(prefix.path, path):
            return posixpath.join(prefix.folder, rest) if is_committed(rest) else None
    return None


def below(prefix: str, path: str) -> str | None:
    """Return what follows a prefix in a path. Both are normalised, and only whole folders match."""
    if is_absolute(prefix) != is_absolute(path):
        return None
    folders, parts = _segments(prefix), _segments(path)
    if len(parts) <= len(folders) or parts[len(folders)] == "..":
        return None
    on_windows = bool(_DRIVE.match(path))
    for folder, part in zip(folders, parts, strict=False):
        is_same = folder.lower() == part.lower() if on_windows else folder == part
        if not is_same and (folder != ANY_FOLDER or part == ".."):
            return None
    return "/".join(parts[len(folders) :])


def _segments(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", RELATIVE)]


def _specificity(prefix: Prefix) -> tuple[int, int]:
    folders = _segments(prefix.path)
    return len(folders), -folders.count(ANY_FOLDER)
