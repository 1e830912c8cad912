"""Reading stored source files. A path is only ever a key in the database, never a file's name."""

import logging
import zlib
from collections.abc import Iterable

from symbols.base.text import storable
from symbols.binaries import ids, source_paths
from symbols.models import SourceFile, SourceSet

logger = logging.getLogger(__name__)

#: A build id and a path, as a frame gives them.
SourceKey = tuple[str, str]


def read_sources(wanted: Iterable[SourceKey]) -> dict[SourceKey, str]:
    """Return the text of each of a stack's files that was sent, in at most one query."""
    stored_keys = {}
    for build_id, path in wanted:
        stored_keys[build_id, path] = (storable(build_id), source_paths.normalise(storable(path)))
    rows = SourceFile.objects.filter(
        source_set__short_id__in={ids.short_id(build_id) for build_id, _ in stored_keys.values()},
        path__in={path for _, path in stored_keys.values()},
    )
    contents: dict[str, dict[str, bytes | memoryview]] = {}
    for path, build_id, content in rows.values_list(
        "path", "source_set__build_id", "text__content"
    ):
        contents.setdefault(path, {})[build_id] = content

    texts = {}
    for key, (build_id, path) in stored_keys.items():
        stored_id = ids.same_build(build_id, contents.get(path, {}))
        if stored_id is None:
            continue
        try:
            texts[key] = zlib.decompress(contents[path][stored_id]).decode()
        except zlib.error:
            logger.error("The stored source of %r is damaged. Remove it and send it again.", path)
    return texts


def stored_hashes(build_id: str) -> dict[str, str]:
    """Return the SHA-256 of the text of each of a build's files, in the order of their paths."""
    files = SourceFile.objects.filter(source_set__in=SourceSet.objects.of_build(build_id))
    return dict(files.order_by("path").values_list("path", "text"))


def split_lines(text: str) -> list[str]:
    """Split a file as compilers do. `str.splitlines` would also split at form feeds and U+2028."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]
