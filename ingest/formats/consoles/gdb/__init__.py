"""gdb's backtraces, from a live session or a core file."""

from ingest.formats.consoles.gdb.reader import LINE_MARKERS, MARKERS, read

__all__ = ["LINE_MARKERS", "MARKERS", "read"]
