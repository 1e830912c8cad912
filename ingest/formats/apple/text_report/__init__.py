"""Apple's text reports, and the tools that imitate their layout."""

from ingest.formats.apple.text_report.reader import LINE_MARKERS, MARKERS, read

__all__ = ["LINE_MARKERS", "MARKERS", "read"]
