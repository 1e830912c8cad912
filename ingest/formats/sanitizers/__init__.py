"""The reports of ASan, HWASan, TSan, UBSan and MSan."""

from ingest.formats.sanitizers.reader import (
    BARE_STACK_MARKERS,
    MARKERS,
    read,
    read_bare_stack,
    read_message,
)
from ingest.formats.sanitizers.to_crash import FORMAT

__all__ = ["BARE_STACK_MARKERS", "FORMAT", "MARKERS", "read", "read_bare_stack", "read_message"]
