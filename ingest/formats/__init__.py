"""Bytes in, crashes out: unwrapping first, then one reader per format."""

from ingest.formats.limits import LimitError, Limits
from ingest.formats.precheck import check_limits
from ingest.formats.read_file import Reading, read

__all__ = ["LimitError", "Limits", "Reading", "check_limits", "read"]
