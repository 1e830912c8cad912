"""The indexes of stored files: in the storage, on this machine's disk and open in this process."""

import gzip
import logging
import shutil
import threading
import zlib
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from django.db import transaction

from symbols.base import storage
from symbols.base.errors import OutageError
from symbols.base.units import MB
from symbols.binaries.contents import RefusalError
from symbols.binaries.dwarf import OutdatedError
from symbols.binaries.index import Index
from symbols.binaries.indexer.process import Indexer, IndexerError
from symbols.builds import index_folder, limits, orphans, outages
from symbols.lookup.image import Image
from symbols.models import BuildFile

logger = logging.getLogger(__name__)

#: Each open index holds a file descriptor, of which macOS allows a process 256.
MAX_OPEN_IMAGES = 64
#: An index that was evicted from the disk takes up its room until the last process closes it.
MAX_IDLE_SECONDS = 600


class OpenImage(NamedTuple):
    image: Image
    used_at: float


#: Each file's hash and index version, so that an entry cannot go stale.
ImageKey = tuple[tuple[str, int], ...]

#: The last is the most recently used.
_images: OrderedDict[ImageKey, OpenImage] = OrderedDict()
_lock = threading.Lock()


def image(files: list[BuildFile], *, mark_used: bool = True) -> Image | None:
    """Open the build that these files make up. Any fault of the storage is an OutageError."""
    key = tuple((file.sha256, file.index_version) for file in files)
    with _lock:
        known = _images.get(key)
    if known:
        if mark_used:
            for sha256, _ in key:
                index_folder.mark_used(sha256)
        return _keep_open(key, known.image)

    indexes = []
    for file in files:
        index = _cached(file) or _load(file)
        if index:
            indexes.append(index)
    if len(indexes) < len(files):  # not cached, so that a new upload repairs it at once
        return Image(indexes) if indexes else None
    return _keep_open(key, Image(indexes))


def publish(index: Path, sha256: str) -> str:
    """Move a new index into the cache, and return the name of its copy in the storage."""
    packed = index.with_suffix(".gz")
    with index.open("rb") as source, gzip.open(packed, "wb", compresslevel=1) as target:
        shutil.copyfileobj(source, target, MB)
    name = orphans.save_tracked(packed, "indexes")
    packed.unlink()
    index_folder.add(index, sha256)
    return name


def discard(sha256: str) -> None:
    index_folder.remove(sha256)


def _cached(file: BuildFile) -> Index | None:
    """Open the index on this machine, unless another machine has made a newer one since."""
    index = index_folder.find(file.sha256)
    return index if index and index.version >= file.index_version else None


def _keep_open(key: ImageKey, opened: Image) -> Image:
    with _lock:
        now = monotonic()
        _images[key] = OpenImage(opened, now)
        _images.move_to_end(key)
        if len(_images) > MAX_OPEN_IMAGES:
            _images.popitem(last=False)
        while next(iter(_images.values())).used_at < now - MAX_IDLE_SECONDS:
            _images.popitem(last=False)
    return opened


def _load(file: BuildFile) -> Index | None:
    """Get an index that is not on this machine."""
    with outages.remembered(str(file.index)):
        try:
            with storage.scratch() as folder:
                return _fetch_or_rebuild(file, folder)
        except IndexerError as error:
            raise OutageError(str(error)) from error
        except OSError as error:
            raise OutageError(f"The index cache is unavailable: {error}") from error


def _fetch_or_rebuild(file: BuildFile, folder: Path) -> Index | None:
    with suppress(FileNotFoundError, OutdatedError, gzip.BadGzipFile, EOFError, zlib.error):
        return _fetch(file, folder)
    try:
        return _rebuild(file, folder)
    except (FileNotFoundError, RefusalError) as error:
        logger.error("%s cannot be indexed, and must be uploaded again: %s", file.name, error)
        return None


def _fetch(file: BuildFile, folder: Path) -> Index:
    packed, unpacked = folder / "fetched.gz", folder / "fetched"
    storage.fetch(str(file.index), packed)
    with gzip.open(packed) as source, unpacked.open("wb") as target:
        shutil.copyfileobj(source, target, MB)
    index = Index(unpacked)
    index_folder.add(unpacked, file.sha256)
    return index


def _rebuild(file: BuildFile, folder: Path) -> Index:
    binary, target = folder / "binary", folder / "index"
    storage.fetch(str(file.file), binary)
    with Indexer(limits.configured_build_limits()) as indexer:
        indexer.index(binary, target, file.name)
    index = Index(target)
    name = publish(target, file.sha256)
    with transaction.atomic():
        unchanged = BuildFile.objects.filter(pk=file.pk, index=file.index)
        replaced = unchanged.update(index=name, index_version=index.version)
        orphans.delete_on_commit(str(file.index) if replaced else name)
    return index
