"""Apple's text reports, and the tools that imitate their layout."""

from ingest.formats.apple.text_report.reader import MARKERS, read

__all__ = ["MARKERS", "read"]
