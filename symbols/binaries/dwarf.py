"""Files, lines and inlined calls, through symbolic, which is loaded when first needed."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from symbols.binaries.contents import RefusalError


class SourceLine(NamedTuple):
    """A place in a function. The name is mangled."""

    function: str | None
    file: str | None
    line: int | None


class OutdatedError(Exception):
    """The data was written by another version, and must be made again from the binary."""


def convert(path: Path) -> bytes:
    """Turn DWARF or Breakpad's records into a table for `Lines`. For the indexer's process."""
    from symbolic.debuginfo import Archive
    from symbolic.exceptions import SymbolicError

    try:
        archive = Archive.open(os.fsencode(path))
        cache: Any = next(archive.iter_objects()).make_symcache()
        table: bytes = cache.open_stream().read()
    except SymbolicError as error:
        cause = str(error).partition("\n")[0]
        raise RefusalError(f"The file is damaged: its lines cannot be read ({cause}).") from error
    return table


class Lines:
    """A table made by `convert`, read in place."""

    def __init__(self, table: memoryview) -> None:
        from symbolic._lowlevel import ffi, lib
        from symbolic.exceptions import SymbolicError
        from symbolic.symcache import SymCache

        try:
            self._cache = SymCache.from_bytes(ffi.from_buffer(table))  # type: ignore[no-untyped-call]
        except SymbolicError as error:
            raise OutdatedError(str(error)) from error
        if not self._cache.is_latest_version:
            raise OutdatedError("The line table is of an older version.")
        self._lib: Any = lib
        self._ffi: Any = ffi
        self._pointer = self._cache._get_objptr()

    def at(self, offset: int) -> list[SourceLine]:
        """Return the calls at an offset from the image's base, the innermost first."""
        # The C interface, because symbolic's Python wrapper costs more than the look-up itself.
        lib, ffi = self._lib, self._ffi
        result = lib.symbolic_symcache_lookup(self._pointer, offset)
        try:
            rows = [result.items[position] for position in range(result.len)]
            # Where it has no DWARF, symbolic falls back on the nearest symbol, however far.
            if (
                len(rows) == 1
                and not rows[0].full_path.len
                and self._text(rows[0].lang) == "unknown"
            ):
                return []
            return [
                SourceLine(self._text(row.symbol), self._text(row.full_path), row.line or None)
                for row in rows
            ]
        finally:
            lib.symbolic_lookup_result_free(ffi.addressof(result))

    def _text(self, string: Any) -> str | None:
        length = string.len
        return self._ffi.unpack(string.data, length).decode("utf-8", "replace") if length else None
