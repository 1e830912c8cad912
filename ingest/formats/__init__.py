"""Bytes in, crashes out: unwrapping first, then one reader per format."""

from ingest.formats.limits import LimitError, ReportLimits
from ingest.formats.precheck import check_limits, unpacks_to_more_than
from ingest.formats.read_file import FileReading, Reading, read

__all__ = [
    "FileReading",
    "LimitError",
    "Reading",
    "ReportLimits",
    "check_limits",
    "read",
    "unpacks_to_more_than",
]
