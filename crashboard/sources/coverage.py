"""The source files that stored builds name, and what prefixes would link of them."""

import posixpath
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from django.db.models import Exists, OuterRef

from crashboard.sources.checkouts import checkouts
from crashboard.sources.models import Repository
from crashboard.upstream import repository_paths
from crashboard.upstream.owners.packages import package_of
from crashboard.upstream.repository_paths import Prefix
from ingest.models import Project
from symbols.builds.catalog import StoredCatalog
from symbols.builds.commits import commits_for, linked_commits
from symbols.models import Build, BuildFile

#: Of the newest builds, so many are opened. A library's older builds seldom add a path.
MAX_CONSIDERED, MAX_BUILDS, MAX_PER_LIBRARY = 300, 12, 3
MAX_FILES_PER_BUILD = 2000
MAX_ROOTS, MAX_SUGGESTIONS = 100, 8
#: In an example from a build with no commit. Both services take it for the default branch.
NEWEST_COMMIT = "HEAD"


class SourceFile(NamedTuple):
    path: str
    library: str
    commit: str | None


@dataclass(frozen=True, slots=True)
class Coverage:
    """What one prefix links."""

    prefix: Prefix
    files: int = 0
    libraries: tuple[str, ...] = ()
    #: One of the files, with its path in the repository and its link.
    example: SourceFile | None = None
    example_path: str | None = None
    example_url: str | None = None


def source_files(project: Project) -> list[SourceFile]:
    """List the files of some recent builds. Raises OutageError if the storage is down."""
    builds = _recent_builds(project)
    commits = linked_commits(project.pk, [build.build_id for build in builds])
    catalog = StoredCatalog()
    files = []
    for build in builds:
        image = catalog.image(build.build_id)
        named = image.source_paths() if image else []
        # Of a huge build, files from all its folders.
        for path in named[:: len(named) // MAX_FILES_PER_BUILD + 1]:
            files.append(SourceFile(path, build.name, commits.get(build.build_id)))
    return files


def coverage(repository: Repository, files: list[SourceFile]) -> list[Coverage]:
    """Say what each of a repository's prefixes links."""
    return _cover(repository, repository.path_prefixes, files)


def suggestions(repository: Repository, files: list[SourceFile]) -> list[Coverage]:
    """Suggest prefixes for the app's files that have none, those that cover most first."""
    prefixes = repository.path_prefixes
    by_folder = defaultdict(list)
    for file in files:
        if not repository_paths.is_foreign(file.path):
            by_folder[posixpath.dirname(file.path) or repository_paths.RELATIVE].append(file)
    folders, uncovered = [], []
    for folder, in_folder in by_folder.items():
        path = in_folder[0].path
        if not package_of(path) and not repository_paths.longest_prefix(path, prefixes):
            folders.append(folder)
            uncovered += in_folder
    roots = checkouts(folders, urlsplit(repository.url).path.strip("/"))
    found = _cover(repository, [Prefix(root) for root in sorted(roots)[:MAX_ROOTS]], uncovered)
    found.sort(key=lambda each: each.files, reverse=True)
    return [each for each in found[:MAX_SUGGESTIONS] if each.files]


def _recent_builds(project: Project) -> list[Build]:
    """Those with a commit come first, since only they can be linked."""
    with_lines = BuildFile.objects.filter(build=OuterRef("pk"), has_lines=True)
    has_commit = Exists(commits_for(project.pk).filter(build=OuterRef("pk")))
    newest = Build.objects.filter(Exists(with_lines)).order_by(has_commit.desc(), "-created_at")
    builds, of_library = [], Counter[str]()
    for build in newest[:MAX_CONSIDERED]:
        of_library[build.name] += 1
        if of_library[build.name] <= MAX_PER_LIBRARY:
            builds.append(build)
    return builds[:MAX_BUILDS]


def _cover(
    repository: Repository, prefixes: list[Prefix], files: list[SourceFile]
) -> list[Coverage]:
    deciding: dict[str, Prefix | None] = {}
    linked = defaultdict(list)
    for file in files:
        folder = posixpath.dirname(file.path)
        if folder not in deciding:
            deciding[folder] = repository_paths.longest_prefix(file.path, prefixes)
        prefix = deciding[folder]
        if prefix and repository_paths.in_repository(file.path, [prefix]):
            linked[prefix].append(file)
    return [_summary(repository, prefix, linked[prefix]) for prefix in prefixes]


def _summary(repository: Repository, prefix: Prefix, files: list[SourceFile]) -> Coverage:
    if not files:
        return Coverage(prefix)
    example = files[0]
    path = repository_paths.in_repository(example.path, [prefix])
    commit = example.commit or NEWEST_COMMIT
    return Coverage(
        prefix,
        files=len({file.path for file in files}),
        libraries=tuple(dict.fromkeys(file.library for file in files)),
        example=example,
        example_path=path,
        example_url=repository.blob_url(commit, path) if path and repository.url else None,
    )
