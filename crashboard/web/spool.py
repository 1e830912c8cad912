"""Keeping a body or a response on the disk, once it is too large for memory."""

import io
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from django.conf import settings


class Spool:
    """Collects bytes. Its file has no name, so even a killed process leaves none behind."""

    def __init__(self, memory_bytes: int) -> None:
        self.memory_bytes = memory_bytes
        self.size = 0
        self._file: IO[bytes] = io.BytesIO()

    @property
    def is_on_disk(self) -> bool:
        return not isinstance(self._file, io.BytesIO)

    def fits_in_memory(self, chunk: bytes) -> bool:
        return self.size + len(chunk) <= self.memory_bytes

    def write(self, chunk: bytes) -> None:
        if not self.is_on_disk and not self.fits_in_memory(chunk):
            so_far = self.rewound().read()
            self._file = _new_file()
            self._file.write(so_far)
        self._file.write(chunk)
        self.size += len(chunk)

    def rewound(self) -> IO[bytes]:
        """Return the file, ready to be read from its start."""
        self._file.seek(0)
        return self._file

    def start(self, size: int) -> bytes:
        """Return the first bytes, and stay ready for more to be written."""
        start = self.rewound().read(size)
        self._file.seek(0, io.SEEK_END)
        return start

    def close(self) -> None:
        # Closing writes what is buffered, which fails again on a full disk.
        with suppress(OSError):
            self._file.close()


def _new_file() -> IO[bytes]:
    # The system's temporary folder may be held in memory.
    folder = Path(settings.CRASHBOARD_CACHE)
    folder.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryFile(dir=folder)
