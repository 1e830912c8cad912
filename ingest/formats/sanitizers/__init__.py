"""The reports of ASan, HWASan, TSan, UBSan and MSan."""

from ingest.formats.sanitizers.reader import MARKERS, read, read_bare_stack, read_message
from ingest.formats.sanitizers.to_crash import FORMAT

__all__ = ["FORMAT", "MARKERS", "read", "read_bare_stack", "read_message"]
