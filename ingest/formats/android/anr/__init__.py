"""ANR traces: the threads of an app that stopped responding, as ART, Play or Crashlytics lists."""

from ingest.formats.android.anr.reader import MARKERS, read

__all__ = ["MARKERS", "read"]
