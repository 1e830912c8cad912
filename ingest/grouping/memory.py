"""What is known of a kill for memory, in the words of titles and findings."""

from typing import NamedTuple

from ingest.crash import Crash, Termination


class Shortage(NamedTuple):
    #: Goes into signatures, so it must not change.
    name: str
    #: Follows "Killed" and "The system killed the app".
    why: str


_PRESSURE = Shortage("pressure", "when the device ran low on memory")
_BY_REASON = {
    Termination.OWN_LIMIT: Shortage("limit", "for exceeding its memory limit"),
    "highwater": Shortage("high water", "for exceeding its soft memory limit"),
    "vnode-limit": Shortage("files", "when too many files were open on the device"),
    "fc-thrashing": Shortage("file cache", "when the device's file cache was thrashing"),
    "memory issue": Shortage("memory issue", "over a memory issue"),  # Xcode says no more
    "vm": _PRESSURE,
    "vm-pageshortage": _PRESSURE,
    "vm-thrashing": _PRESSURE,
    "proc-thrashing": _PRESSURE,
    "vm-compressor-thrashing": _PRESSURE,
    "vm-compressor-space-shortage": _PRESSURE,
    "sustained-memory-pressure": _PRESSURE,
    "LOW_MEMORY": _PRESSURE,
}
MEGABYTE = 1 << 20
_STATES = {True: " in the foreground", False: " in the background", None: ""}


def shortage_of(termination: Termination) -> Shortage:
    reason = termination.reason or "no reason given"
    return _BY_REASON.get(reason) or Shortage(reason, f"to free resources ({reason})")


def circumstances(termination: Termination) -> str:
    """Return words such as " in the foreground for exceeding its memory limit"."""
    return f"{_STATES[termination.in_foreground]} {shortage_of(termination).why}"


def megabytes(size: int) -> str:
    return f"{size / MEGABYTE:,.0f} MB"


def memory_label(crash: Crash, termination: Termination) -> str:
    """Return what tells one issue from another. An extension or a service has its own limit."""
    return f"{shortage_of(termination).name} {termination.in_foreground} {crash.process}"
