"""The minidumps of Crashpad and Breakpad. Their stacks are walked later, by `ingest.unwinding`."""

from ingest.formats.minidump.container import MinidumpError, is_minidump
from ingest.formats.minidump.reader import read

__all__ = ["MinidumpError", "is_minidump", "read"]
