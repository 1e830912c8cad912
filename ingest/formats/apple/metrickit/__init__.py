"""The JSON of MetricKit: a payload, one diagnostic or a bare call tree."""

from ingest.formats.apple.metrickit.reader import KEYS, read

__all__ = ["KEYS", "read"]
