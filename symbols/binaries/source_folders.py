"""Finding the files that debug information names in a user's folders, and nowhere else."""

import hashlib
import os
import posixpath
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from symbols.binaries import source_bundles, source_paths
from symbols.binaries.contents import RefusalError
from symbols.binaries.limits import BuildLimits


class LocalSource(NamedTuple):
    text: str
    modified_at: float


class SourceFolders:
    """`prefixes` are the paths under which a build that was made elsewhere saw the folders."""

    def __init__(self, folders: list[Path], prefixes: Iterable[str], limits: BuildLimits) -> None:
        #: As they were typed, and with their symbolic links followed.
        self._typed = [Path(os.path.normpath(folder.absolute())) for folder in folders]
        self._real = list(dict.fromkeys(_real(folder) for folder in folders))
        self._prefixes = [source_paths.normalise(prefix).rstrip("/") + "/" for prefix in prefixes]
        self._limits = limits

    def read(self, path: str, checksums: Collection[str]) -> LocalSource | None:
        """Return the file at a normalised path, or None if that lies outside the folders.

        Raises RefusalError for a path inside them whose file cannot be sent.
        """
        if "\0" in path:
            return None
        places = self._places(path)
        if not places:
            return self._find_moved(path, checksums)
        if len(places) == 1:
            return self._read(places[0], checksums)
        if not checksums:
            raise RefusalError("Several of the folders have such a file.")
        # With none that matches, reading the first one names the cause.
        return self._first_match(places, checksums) or self._read(places[0], checksums)

    def _places(self, path: str) -> list[Path]:
        """Return where in the folders a path leads."""
        for prefix in self._prefixes:
            if path.startswith(prefix):
                places = [folder / path.removeprefix(prefix) for folder in self._real]
                return _existing(places) or places[:1]
        if posixpath.isabs(path):
            is_inside = _is_under(Path(path), [*self._typed, *self._real])
            return [Path(path)] if is_inside or _is_under(_real(path), self._real) else []
        if source_paths.is_absolute(path) or path.startswith("../"):
            return []
        return _existing(folder / path for folder in self._real)

    def _find_moved(self, path: str, checksums: Collection[str]) -> LocalSource | None:
        """Find a file of a build that was made elsewhere by its path's end and its checksum."""
        if not checksums:
            return None
        parts = [part for part in path.split("/") if part not in ("", "..")]
        places = []
        for start in range(len(parts)):
            places += [folder.joinpath(*parts[start:]) for folder in self._real]
        return self._first_match(_existing(places), checksums)

    def _first_match(self, places: list[Path], checksums: Collection[str]) -> LocalSource | None:
        for place in places:
            try:
                return self._read(place, checksums)
            except RefusalError:
                continue
        return None

    def _read(self, place: Path, checksums: Collection[str]) -> LocalSource:
        file = _real(place)
        if not _is_under(file, self._real):
            raise RefusalError("A symbolic link leads out of the folder.")
        try:
            status = file.stat()
            if not file.is_file():
                raise RefusalError("It is not a regular file.")
            source_bundles.check_size(status.st_size, self._limits)
            data = file.read_bytes()
        except OSError as error:
            raise RefusalError(f"{error.strerror}.") from None
        if checksums and not _has_checksum(data, checksums):
            raise RefusalError("It has changed since the build: its checksum differs.")
        return LocalSource(source_bundles.decode(data), status.st_mtime)


def _has_checksum(data: bytes, checksums: Collection[str]) -> bool:
    """Another machine's checkout may have other line ends, and still the same lines."""
    with_lf = data.replace(b"\r\n", b"\n")
    forms = (data, with_lf, with_lf.replace(b"\n", b"\r\n"))
    return any(hashlib.md5(form, usedforsecurity=False).hexdigest() in checksums for form in forms)


def _existing(places: Iterable[Path]) -> list[Path]:
    """Keep the places that have something, each file once."""
    return list({_real(place): place for place in places if os.path.lexists(place)}.values())


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` would raise at a loop of links.


def _is_under(path: Path, folders: list[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
