"""Which source files the debug information of local builds names."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from symbols.binaries import local_files, remapped_paths, source_paths
from symbols.binaries.archives import Found
from symbols.binaries.contents import RefusalError
from symbols.binaries.file_table import FileRecord
from symbols.binaries.indexer.process import Indexer


@dataclass
class NamedSources:
    """What all the files of one build say."""

    build_id: str
    #: As "libplayer.so (arm64)".
    label: str
    #: The modification time of the newest file that the build came in.
    made_at: float = 0
    #: Each path, with the MD5 sums that the debug information has for it.
    checksums: dict[str, set[str]] = field(default_factory=dict)
    #: What else a path may mean, where `remapped_paths` had to choose.
    alternatives: dict[str, str] = field(default_factory=dict)


def named_sources(indexer: Indexer, files: Iterable[Path]) -> list[NamedSources]:
    """Look into binaries, symbol files and archives. What cannot be read names nothing."""
    builds: dict[str, NamedSources] = {}
    for file in files:
        for binary in _binaries(indexer, file):
            try:
                identity = indexer.identify(binary.path)
                records = indexer.source_files(binary.path)
            except RefusalError:
                continue
            label = f"{Path(identity.own_name or binary.name).name} ({identity.arch})"
            build = builds.setdefault(identity.build_id, NamedSources(identity.build_id, label))
            build.made_at = max(build.made_at, file.stat().st_mtime)
            for record, corrected in remapped_paths.corrections(list(records)).items():
                build.checksums.setdefault(corrected.path, set()).update(records[record])
                if not source_paths.is_absolute(record.compilation_directory):
                    build.alternatives[corrected.path] = _alternative(record, corrected)
    return list(builds.values())


def _alternative(record: FileRecord, corrected: FileRecord) -> str:
    """Return the path with its compilation directory if that was dropped, and else without."""
    if corrected.compilation_directory:
        return source_paths.join(record.folder, record.name)
    return source_paths.join(record.compilation_directory, corrected.path)


def _binaries(indexer: Indexer, file: Path) -> Iterator[Found]:
    if local_files.is_mapping(file):
        return
    with tempfile.TemporaryDirectory(prefix="crashboard-") as folder:
        try:
            found, _ = indexer.unpack(file, file.name, Path(folder))
        except RefusalError:
            return
        for binary in found:
            path = binary.path
            if not (local_files.is_mapping(path) or local_files.is_source_bundle(path)):
                yield binary
