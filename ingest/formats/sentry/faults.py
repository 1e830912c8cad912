"""What ended a native process: its signal or Mach exception, and the last thing that it said."""

import re

from ingest.crash import Crash
from ingest.formats.apple import header
from ingest.formats.fields.fatal_messages import UNCAUGHT, fatal_message
from ingest.formats.sentry.values import address_of
from ingest.formats.unwrap.embedded_json import Node

# "stack corruption: Fatal signal SIGABRT (6), SI_QUEUE (-1), pid = 6132 (com.example.app)"
TOMBSTONE_SUMMARY = re.compile(
    r"(?:^|: )Fatal signal SIG\w++ \(\d++\), \w*+ \(-?\d++\), "
    r"pid = (?P<pid>\d{1,9}) \((?P<process>[^\s)]*+)"
)
# Attempted to dereference garbage pointer 0x38.     Attempted to dereference null pointer.
DEREFERENCE = re.compile(r"dereference (?:null pointer|garbage pointer (?P<address>0x[0-9a-f]++))")
# Application threw exception NSRangeException: index 3 beyond bounds       from old SDKs
THREW = re.compile(r"Application threw exception \w++: ")
#: The Cocoa SDK puts this between a reason and its own diagnosis.
DIAGNOSIS = " >\n"
MAX_VALUE = 8_000


def set_fault(crash: Crash, exception: Node, event: Node) -> None:
    mechanism = exception["mechanism"]
    meta = mechanism["meta"]
    # Old Cocoa SDKs have no `meta`, and Android's tombstones no `signal` in it.
    signal = meta["signal"] or mechanism["posix_signal"] or meta
    mach = meta["mach_exception"] or mechanism["mach_exception"]
    names = [exception["type"], signal["name"], mach["name"], mach["exception_name"]]
    code = signal["code_name"].text or ""
    header.set_fault(crash, " ".join(name.text or "" for name in names), "")
    if crash.exception == "EXC_BAD_ACCESS":
        # The SDK derives the signal from the exception, and its code from nothing.
        crash.code = None
    elif code.isupper() and not code.endswith("_NOOP"):
        crash.code = code
    value = (exception["value"].text or "")[:MAX_VALUE]
    if crash.is_memory_fault:
        crash.fault_address = _fault_address(mechanism, value)
    crash.message = _message(exception, value)
    if value.startswith("Stack overflow in ") or f"{DIAGNOSIS}Stack overflow in " in value:
        crash.causes.append("Stack overflow")
    _add_tombstone_summary(crash, event)


def _fault_address(mechanism: Node, value: str) -> int | None:
    if said := DEREFERENCE.search(value):
        return address_of(said["address"] or 0)
    stated = mechanism["data"]["relevant_address"] or mechanism["relevant_address"]
    return address_of(stated.value)


def _message(exception: Node, value: str) -> str | None:
    """Word the reason as the OS's own report does, so that both sign alike.

    The value of a signal is the SDK's name for it, or strings that registers pointed at.
    """
    name, mechanism = exception["type"].text or "", exception["mechanism"]["type"].text
    reason = value.partition(DIAGNOSIS)[0]
    if mechanism == "cpp_exception" or name == "C++ Exception":
        reason = reason.removesuffix(": (null)")
        return f"terminating due to uncaught exception of type {reason}" if reason else None
    if mechanism == "nsexception" or THREW.match(reason):
        return f"{UNCAUGHT} exception '{name}', reason: '{THREW.sub('', reason, count=1)}'"
    if mechanism in ("mach", "signal") or name.startswith(("SIG", "EXC_")):
        return fatal_message(reason)
    return ": ".join(filter(None, [name, reason])) or None


def _add_tombstone_summary(crash: Crash, event: Node) -> None:
    """An event that Android's SDK made from a tombstone has the abort message in its own."""
    text = event["message"]["formatted"].text or event["logentry"]["formatted"].text or ""
    if summary := TOMBSTONE_SUMMARY.search(text):
        crash.message = text[: summary.start()] or None
        crash.pid, crash.process = int(summary["pid"]), summary["process"] or crash.process
