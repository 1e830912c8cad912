"""gdb's backtraces, from a live session or a core file."""

from ingest.formats.consoles.gdb.reader import MARKERS, read

__all__ = ["MARKERS", "read"]
