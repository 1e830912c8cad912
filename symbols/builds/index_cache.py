"""The indexes of stored files: in the storage, on this machine's disk and open in this process."""

import gzip
import logging
import shutil
import threading
import zlib
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import transaction

from symbols.base import storage
from symbols.base.errors import OutageError
from symbols.base.units import MB
from symbols.binaries.contents import RefusalError
from symbols.binaries.dwarf import OutdatedError
from symbols.binaries.index import Index
from symbols.binaries.indexer.process import Indexer, IndexerError
from symbols.builds import limits, orphans
from symbols.lookup.image import Image
from symbols.models import BuildFile

logger = logging.getLogger(__name__)

#: Each open index holds a file descriptor, of which macOS allows a process 256.
MAX_OPEN_IMAGES = 64

#: By the hashes of their files, so an entry cannot go stale. The last is the most recently used.
_images: OrderedDict[tuple[str, ...], Image] = OrderedDict()
_lock = threading.Lock()


def image(files: list[BuildFile]) -> Image | None:
    """Open the build that these files make up."""
    key = tuple(file.sha256 for file in files)
    with _lock:
        if key in _images:
            _images.move_to_end(key)
            return _images[key]

    indexes = []
    for file in files:
        if index := _open(file):
            indexes.append(index)
    if len(indexes) < len(files):  # not cached, so that a new upload repairs it at once
        return Image(indexes) if indexes else None

    opened = Image(indexes)
    with _lock:
        _images[key] = opened
        if len(_images) > MAX_OPEN_IMAGES:
            _images.popitem(last=False)
    return opened


def publish(index: Path, sha256: str) -> str:
    """Move a new index into the cache, and return the name of its copy in the storage."""
    packed = index.with_suffix(".gz")
    with index.open("rb") as source, gzip.open(packed, "wb", compresslevel=1) as target:
        shutil.copyfileobj(source, target, MB)
    name = orphans.save_tracked(packed, "indexes")
    packed.unlink()
    _install(index, sha256)
    return name


def discard(sha256: str) -> None:
    _path(sha256).unlink(missing_ok=True)


def _path(sha256: str) -> Path:
    return Path(settings.CRASHBOARD_CACHE) / "indexes" / sha256


def _install(index: Path, sha256: str) -> None:
    """Replace an index atomically. Whoever has the old one open keeps reading that."""
    _path(sha256).parent.mkdir(parents=True, exist_ok=True)
    storage.flush(index)
    index.replace(_path(sha256))


def _open(file: BuildFile) -> Index | None:
    with suppress(FileNotFoundError, OutdatedError):
        return Index(_path(file.sha256))
    with storage.scratch() as folder:
        with suppress(FileNotFoundError, OutdatedError, gzip.BadGzipFile, EOFError, zlib.error):
            return _fetch(file, folder)
        try:
            return _rebuild(file, folder)
        except IndexerError as error:
            raise OutageError(str(error)) from error
        except (FileNotFoundError, RefusalError) as error:
            logger.error("%s cannot be indexed, and must be uploaded again: %s", file.name, error)
            return None


def _fetch(file: BuildFile, folder: Path) -> Index:
    packed, unpacked = folder / "fetched.gz", folder / "fetched"
    storage.fetch(str(file.index), packed)
    with gzip.open(packed) as source, unpacked.open("wb") as target:
        shutil.copyfileobj(source, target, MB)
    index = Index(unpacked)
    _install(unpacked, file.sha256)
    return index


def _rebuild(file: BuildFile, folder: Path) -> Index:
    binary, target = folder / "binary", folder / "index"
    storage.fetch(str(file.file), binary)
    with Indexer(limits.configured_build_limits()) as indexer:
        indexer.index(binary, target)
    index = Index(target)
    name = publish(target, file.sha256)
    with transaction.atomic():
        replaced = BuildFile.objects.filter(pk=file.pk, index=file.index).update(index=name)
        orphans.delete_on_commit(str(file.index) if replaced else name)
    return index
