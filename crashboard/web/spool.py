"""Keeping a body or a response on the disk, once it is too large for memory."""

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
        # The system's temporary folder may be held in memory.
        self._folder = Path(settings.CRASHBOARD_CACHE)
        self._file = tempfile.SpooledTemporaryFile(memory_bytes, dir=self._folder)  # noqa: SIM115

    @property
    def is_on_disk(self) -> bool:
        return self.size > self.memory_bytes

    def fits_in_memory(self, chunk: bytes) -> bool:
        return self.size + len(chunk) <= self.memory_bytes

    def write(self, chunk: bytes) -> None:
        if not self.is_on_disk and not self.fits_in_memory(chunk):
            self._folder.mkdir(parents=True, exist_ok=True)
        self._file.write(chunk)
        self.size += len(chunk)

    def rewound(self) -> IO[bytes]:
        """Return the file, ready to be read from its start."""
        self._file.seek(0)
        return self._file

    def close(self) -> None:
        # Closing writes what is buffered, which fails again on a full disk.
        with suppress(OSError):
            self._file.close()
