"""The first migration names both validators here."""

from crashboard.upstream.models.filings import Filing
from crashboard.upstream.models.trackers import (
    Library,
    OwnCode,
    OwnTracker,
    validate_patterns,
    validate_web_address,
)

__all__ = [
    "Filing",
    "Library",
    "OwnCode",
    "OwnTracker",
    "validate_patterns",
    "validate_web_address",
]
