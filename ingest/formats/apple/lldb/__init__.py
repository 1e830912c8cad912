"""The output of lldb and of Xcode's debugger."""

from ingest.formats.apple.lldb.reader import MARKERS, read

__all__ = ["MARKERS", "read"]
