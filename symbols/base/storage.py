"""Files in Django's default storage, be that a folder or S3."""

import logging
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from symbols.base.errors import OutageError
from symbols.base.units import MB

logger = logging.getLogger(__name__)

#: A scratch folder that is this old was left by a process that was killed.
ABANDONED_SECONDS = 24 * 3600


def new_name(folder: str) -> str:
    """Every name is new, so that deleting one build's file can never hit a later upload of it."""
    unique = uuid.uuid4().hex
    return f"{folder}/{unique[:2]}/{unique}"


def save(path: Path, name: str) -> None:
    """Store a local file durably, under a name that is not taken."""
    with path.open("rb") as file, _reporting_outages():
        try:
            default_storage.save(name, File(file))
        except Exception:
            delete(name)  # a partly written file would only fill the disk
            raise
        if isinstance(default_storage, FileSystemStorage):
            written = Path(default_storage.path(name))
            flush(written, *written.parents[:3])


def fetch(name: str, target: Path) -> None:
    """Copy a stored file. FileNotFoundError says that it is gone, and OutageError all else."""
    with (
        target.open("wb") as file,
        _reporting_outages(but=FileNotFoundError),
        default_storage.open(name) as source,
    ):
        shutil.copyfileobj(source, file, MB)


def stream(name: str) -> IO[bytes]:
    """Open a stored file to read it once from its start. It raises what `fetch` does."""
    with _reporting_outages(but=FileNotFoundError):
        file: Any = default_storage.open(name)
        # Reading from S3's own file would first download all of it.
        is_local = isinstance(default_storage, FileSystemStorage)
        opened: IO[bytes] = file if is_local else file.obj.get()["Body"]
    return opened


def read(name: str) -> bytes:
    """Read a stored file that fits in memory. It raises what `fetch` does."""
    with _reporting_outages(but=FileNotFoundError), closing(stream(name)) as file:
        return file.read()


def exists(name: str) -> bool:
    with _reporting_outages():
        return default_storage.exists(name)


def delete(name: str) -> bool:
    """Remove a file that no row needs any more, and tell whether it is gone."""
    try:
        default_storage.delete(name)
    except Exception as error:
        logger.warning("Could not delete %s from the storage: %s", name, error)
        return False
    return True


def flush(*paths: Path) -> None:
    """Sync files, and the folders that list them, to the disk."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def scratch() -> Iterator[Path]:
    """Provide a temporary folder on the cache's disk, since the system's may be held in memory."""
    parent = Path(settings.CRASHBOARD_CACHE) / "scratch"
    parent.mkdir(parents=True, exist_ok=True)
    for folder in parent.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=parent) as name:
        yield Path(name)


@contextmanager
def _reporting_outages(but: type[Exception] = OutageError) -> Iterator[None]:
    # Every storage backend has exceptions of its own.
    try:
        yield
    except (but, OutageError):
        raise
    except Exception as error:
        raise OutageError(f"The storage is unavailable: {error}") from error
