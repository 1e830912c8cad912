"""Guessing where a repository was checked out, from the paths of its files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from crashboard.upstream.repository_paths import RELATIVE
from symbols.binaries.source_paths import is_absolute

#: Where CI services and build systems put a checkout.
_USUAL_CHECKOUT = re.compile(
    r"""
    (?: (?:.*?/_?work | /__w | [A-Z]:/a) / (?P<name>[^/]+) / (?P=name)  # GitHub Actions
      | /github/workspace
      | (?:.*?/_?work | [A-Z]:/a) /\d+/s                                # Azure Pipelines
      | /Volumes/workspace/repository                                   # Xcode Cloud
      | /Users/vagrant/git | /bitrise/src                               # Bitrise
      | /(?:home/circleci|Users/distiller)/project                      # CircleCI
      | /(?:home|Users)/builder/clone                                   # Codemagic
      | /(?:home|Users)/expo/workingdir/build                           # EAS
      | .*?/\.?jenkins(?:_home)?/workspace/[^/]+
      | /proc/self/cwd | .*?/execroot/[^/]+                             # Bazel
    ) (?=/)
    """,
    re.VERBOSE,
)
#: The start of a path that says nothing of a project: "/Users/kim", "C:", "/usr/src", "".
_HOME = re.compile(r"(?:[A-Za-z]:)?(?:/(?:home|Users)/[^/]+|/usr/src|/root)?(?=/)")
# "../.." in "../../src/main.cc", as a compiler sees it from a build folder
_UPWARDS = re.compile(r"(?:\.\./)+")
#: Where a repository's own folders usually begin.
_TOP_FOLDER = re.compile(
    r"(?:/android)?/[^/]+/src/main/|/(?:src|[Ss]ources?|include|lib|jni|cpp|ios|android)/"
)


def checkouts(folders: Iterable[str], repository_path: str = "") -> set[str]:
    """Return the likely roots of these folders. `repository_path` is such as "acme/app"."""
    roots = set()
    unplaced = defaultdict(list)
    for folder in folders:
        path = f"{folder.rstrip('/')}/"
        if root := _shown_root(path, repository_path):
            roots.add(root)
        else:
            unplaced[_outermost(path)].append(path)
    for outermost, paths in unplaced.items():
        roots.add(_shared_root(outermost, paths))
    return roots


def _shown_root(path: str, repository_path: str) -> str | None:
    if not is_absolute(path):
        upwards = _UPWARDS.match(path)
        return upwards[0].rstrip("/") if upwards else RELATIVE
    if usual := _USUAL_CHECKOUT.match(path):
        return usual[0]
    if not repository_path:
        return None
    # GitLab's runners clone into GROUP/PROJECT, and people into a folder of the project's name.
    name = repository_path if "/builds/" in path else posixpath.basename(repository_path)
    folder = re.compile(f"/{re.escape(name)}(?=/)", re.IGNORECASE)
    found = folder.search(path, len(_home(path)))
    if not found or path.startswith("/src/main/", found.end()):  # A Gradle module, such as "app".
        return None
    return path[: found.end()]


def _home(path: str) -> str:
    home = _HOME.match(path)
    return home[0] if home else ""


def _outermost(path: str) -> str:
    """Return the first folder that could be a checkout."""
    end = path.find("/", len(_home(path)) + 1)
    return path[:end] if end > 0 else path.rstrip("/")


def _shared_root(outermost: str, paths: list[str]) -> str:
    """Return the folder that holds all these, less the repository's own folders at its end."""
    shared = posixpath.commonpath(paths)
    top = _TOP_FOLDER.search(paths[0], len(outermost))
    return shared[: top.start()] if top else shared
