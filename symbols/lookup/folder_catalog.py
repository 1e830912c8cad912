"""A catalog of local files and folders, for resolving with no server."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from symbols.binaries import archives, file_types, ids, local_files
from symbols.binaries.archives import Found, Skipped
from symbols.binaries.contents import Identity, RefusalError
from symbols.binaries.index import Index
from symbols.binaries.indexer.process import Indexer
from symbols.binaries.limits import BuildLimits
from symbols.lookup.build_names import name_keys
from symbols.lookup.image import Image


class FolderCatalog:
    """The builds in some binaries, archives and folders. Use it in a `with` statement.

    A build is indexed when a crash first needs it, so a folder of thousands costs little.
    """

    def __init__(self, paths: Iterable[str | Path], limits: BuildLimits | None = None) -> None:
        #: What was named or looked like a build but is of no use, as {"name", "reason"}.
        #: Damage deep in a file is only found, and added, when a crash needs that file.
        self.skipped: list[dict[str, str]] = []
        self._paths = [Path(path) for path in paths]
        self._limits = limits or BuildLimits()
        #: By short id.
        self._files: defaultdict[str, list[tuple[Identity, Found]]] = defaultdict(list)
        #: Lookup key -> build id -> architecture.
        self._builds: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._images: dict[str, Image | None] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="crashboard-"))
            self._indexer = stack.enter_context(Indexer(self._limits))
            for path in self._paths:
                self._add(path)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def build_ids(self, key: str, arch: str | None = None) -> list[str]:
        builds = self._builds.get(key, {})
        return sorted(build_id for build_id in builds if arch in (None, builds[build_id]))

    def image(self, build_id: str) -> Image | None:
        if build_id not in self._images:
            indexes = []
            sharing = self._files.get(ids.short_id(build_id), [])
            for file in ids.files_of(build_id, [(i.build_id, i.kind, f) for i, f in sharing]):
                if index := self._index(file):
                    indexes.append(index)
            self._images[build_id] = Image(indexes) if indexes else None
        return self._images[build_id]

    def _add(self, path: Path) -> None:
        before = len(self.skipped)
        files = _candidates(path) if path.is_dir() else [path]
        found = []
        for file in files:
            found += self._unpack(file)
        for binary in found:
            if not local_files.is_source_bundle(binary.path):
                self._register(binary)
        if not found and len(self.skipped) == before:
            self._skip(str(path), file_types.NO_BUILDS)

    def _unpack(self, path: Path) -> list[Found]:
        try:
            found, skipped = self._indexer.unpack(path, str(path), self._new_folder())
        except RefusalError as error:
            found, skipped = [], [Skipped(str(path), str(error))]
        except OSError as error:
            found, skipped = [], [Skipped(str(path), f"{error.strerror}.")]
        for name, reason in skipped:
            if reason not in file_types.UNREMARKABLE:
                self._skip(name, reason)
        return found

    def _register(self, binary: Found) -> None:
        try:
            identity = self._indexer.identify(binary.path, binary.name)
        except RefusalError as error:
            self._skip(binary.name, str(error))
            return
        self._files[ids.short_id(identity.build_id)].append((identity, binary))
        for key in name_keys(identity, binary.name):
            self._builds[key][identity.build_id] = identity.arch

    def _index(self, binary: Found) -> Index | None:
        target = self._new_folder() / "index"
        try:
            self._indexer.index(binary.path, target, binary.name, skip_huge_scan=True)
        except RefusalError as error:
            self._skip(binary.name, str(error))
            return None
        return Index(target)

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def _skip(self, name: str, reason: str) -> None:
        self.skipped.append({"name": name, "reason": reason})


def _candidates(folder: Path) -> Iterator[Path]:
    for parent, _, names in sorted(os.walk(folder)):
        for path in (Path(parent, name) for name in sorted(names)):
            readable = path.is_file() and os.access(path, os.R_OK)
            if readable and archives.may_hold_builds(archives.read_head(path), path.name):
                yield path
