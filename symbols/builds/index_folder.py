"""The indexes on this machine's disk, kept within CRASHBOARD_MAX_INDEX_CACHE_BYTES.

A file's modification time is that of its last use. Processes need no lock, because files appear
whole, and whoever has one open keeps reading it after it is replaced or deleted.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from symbols.base import storage
from symbols.binaries.dwarf import OutdatedError
from symbols.binaries.index import Index


def find(sha256: str) -> Index | None:
    """Open a cached index. One that cannot be read is as good as absent."""
    try:
        index = Index(_folder() / sha256)
    except (OSError, OutdatedError):
        return None
    mark_used(sha256)
    return index


def add(index: Path, sha256: str) -> None:
    """Move an index into the cache, unless it is larger than the whole cache may be."""
    if index.stat().st_size <= settings.CRASHBOARD_MAX_INDEX_CACHE_BYTES:
        _folder().mkdir(parents=True, exist_ok=True)
        storage.flush(index)
        _touch(index)
        index.replace(_folder() / sha256)
    _trim()


def mark_used(sha256: str) -> None:
    with suppress(OSError):  # It was evicted meanwhile, or belongs to another user.
        _touch(_folder() / sha256)


def remove(sha256: str) -> None:
    (_folder() / sha256).unlink(missing_ok=True)


def _folder() -> Path:
    return Path(settings.CRASHBOARD_CACHE) / "indexes"


def _touch(path: Path) -> None:
    now = time.time_ns()  # The file system's own clock would give close uses the same time.
    os.utime(path, ns=(now, now))


def _trim() -> None:
    """Keep the most recently used indexes that fit."""
    sizes_by_use = []
    with suppress(FileNotFoundError), os.scandir(_folder()) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):  # Another process is trimming too.
                status = entry.stat()
                sizes_by_use.append((status.st_mtime_ns, entry.name, status.st_size))
    total = 0
    for _, sha256, size in sorted(sizes_by_use, reverse=True):
        total += size
        if total > settings.CRASHBOARD_MAX_INDEX_CACHE_BYTES:
            remove(sha256)
