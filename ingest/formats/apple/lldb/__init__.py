"""The output of lldb and of Xcode's debugger."""

from ingest.formats.apple.lldb.reader import LINE_MARKERS, MARKERS, read

__all__ = ["LINE_MARKERS", "MARKERS", "read"]
