"""The option --sources of `import` and `upload`: picking a build's source files, and saying why."""

import posixpath
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from django.core.management import BaseCommand

from crashboard.config import limits
from crashboard.display.wording import plural
from symbols.base.batches import grouped
from symbols.base.text import escaped
from symbols.binaries import source_bundles
from symbols.binaries.contents import RefusalError
from symbols.binaries.indexer.process import Indexer
from symbols.binaries.limits import BuildLimits
from symbols.binaries.named_sources import NamedSources, named_sources
from symbols.binaries.source_folders import LocalSource, SourceFolders

#: How many folders a message lists, and by how many leading parts of a path it tells them apart.
MAX_STARTS, START_PARTS = 3, 3


def add_source_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--sources",
        action="append",
        default=[],
        type=_folder,
        metavar="DIR",
        help="Add the files under it that the builds' debug information names. May repeat.",
    )
    parser.add_argument(
        "--source-prefix",
        action="append",
        default=[],
        metavar="PATH",
        help="Where that folder was, for builds that were made elsewhere. May repeat.",
    )


class SourceLoader:
    """`stored_hashes` gives the SHA-256 of each stored file of a build, by its path."""

    def __init__(
        self,
        command: BaseCommand,
        folders: list[Path],
        prefixes: list[str],
        stored_hashes: Callable[[str], dict[str, str]],
    ) -> None:
        self._command, self._stored_hashes = command, stored_hashes
        self._limits = BuildLimits(source_file_bytes=limits.CRASHBOARD_MAX_SOURCE_FILE_BYTES)
        self._folders = SourceFolders(folders, prefixes, self._limits)
        self._where = " or ".join(map(str, folders))
        self._said: set[str] = set()
        #: How many files needed no sending.
        self.known = 0

    def builds_in(self, files: list[Path]) -> list[NamedSources]:
        with Indexer(self._limits) as indexer:
            builds = named_sources(indexer, files)
        if not builds:
            self._warn("--sources needs a native build among the files, to name the sources.")
        return builds

    def write_bundle(self, build: NamedSources, target: Path) -> bool:
        """Pack those of a build's files that are not stored yet, and tell whether there are any."""
        found = self._find(build)
        new = self._new(build, found) if found else {}
        doubtful = [path for path in new if _may_have_changed(build, path, found[path])]
        if doubtful:
            self._warn(
                f"{build.label}: {plural(len(doubtful), 'source file')} newer than the build, "
                f"such as {doubtful[0]}. One that was edited since will show the wrong lines."
            )
        source_bundles.write(target, build.build_id, new.items())
        return bool(new)

    def _find(self, build: NamedSources) -> dict[str, LocalSource]:
        found, outside = {}, []
        for path, checksums in sorted(build.checksums.items()):
            try:
                source = self._folders.read(path, checksums)
                if source is None and path in build.alternatives:
                    source = self._folders.read(build.alternatives[path], checksums)
            except RefusalError as error:
                self._skip(path, str(error))
                continue
            if source:
                found[path] = source
            else:
                outside.append(path)
        if not build.checksums:
            self._warn(
                f"{build.label}: It has no debug information, so it names no source files. "
                "Add the unstripped library or the dSYM."
            )
        elif len(outside) == len(build.checksums):
            self._warn(
                f"{build.label}: None of its source files is under {self._where}. They are in "
                f"{_starts(outside)}. If it was built elsewhere, add --source-prefix."
            )
        return found

    def _new(self, build: NamedSources, found: dict[str, LocalSource]) -> dict[str, str]:
        stored, new = self._stored_hashes(build.build_id), {}
        for path, source in found.items():
            if stored.get(path) == source_bundles.text_hash(source.text):
                self.known += 1
            elif path in stored and _may_have_changed(build, path, source):
                self._skip(
                    path,
                    "It is newer than the build, and differs from the stored file. "
                    "To replace that, remove the build's sources first.",
                )
            else:
                new[path] = source.text
        return new

    def _skip(self, path: str, reason: str) -> None:
        message = escaped(f"Skipped {path}: {reason}")
        if message not in self._said:  # The builds of one library share their files.
            self._said.add(message)
            self._command.stdout.write(message)

    def _warn(self, message: str) -> None:
        self._command.stderr.write(escaped(message))


def _may_have_changed(build: NamedSources, path: str, source: LocalSource) -> bool:
    return not build.checksums[path] and source.modified_at > build.made_at


def _starts(paths: list[str]) -> str:
    """Name the folders with most of these files, as "/ci/app (12 files), /usr (1 file)"."""
    folders = [posixpath.dirname(path) for path in paths]
    groups = grouped(folders, lambda folder: tuple(folder.split("/")[:START_PARTS]))
    largest = sorted(groups.values(), key=len, reverse=True)[:MAX_STARTS]
    return ", ".join(
        f"{posixpath.commonpath(group) or '.'} ({plural(len(group), 'file')})" for group in largest
    )


def _folder(text: str) -> Path:
    if not (text and Path(text).is_dir()):
        raise ArgumentTypeError(f"{text!r} is not a folder.")
    return Path(text)
