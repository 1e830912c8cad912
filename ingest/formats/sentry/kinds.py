"""Sorting events: which are crashes, and of what kind."""

from enum import StrEnum

from ingest.crash import Kind
from ingest.formats.unwrap.embedded_json import Node


class NotKept(StrEnum):
    """Why an event is no crash."""

    HANDLED = "handled"
    MESSAGE = "message"
    #: Such as a C# exception in Unity, which may be thrown again in every frame of the game.
    SURVIVED = "survived"
    MALFORMED = "malformed"

    @property
    def explanation(self) -> str:
        return EXPLANATIONS[self]


EXPLANATIONS = {
    NotKept.HANDLED: "This is a Sentry event of an error that the app handled, not a crash.",
    NotKept.MESSAGE: "This is a Sentry event with a message and no exception, not a crash.",
    NotKept.SURVIVED: "This is a Sentry event of an error that the app survived, not a crash.",
    NotKept.MALFORMED: "This Sentry event is not a JSON object.",
}

#: By `mechanism.type`. SDKs do not agree on whether these count as handled.
KINDS_OF_MECHANISMS = {
    "ANR": Kind.HANG,
    "AppExitInfo": Kind.HANG,
    "HistoricalAppExitInfo": Kind.HANG,
    "AppHang": Kind.HANG,
    "MainThreadWatchdog": Kind.HANG,
    "mx_hang_diagnostic": Kind.HANG,
    "watchdog_termination": Kind.MEMORY,
    "out_of_memory": Kind.MEMORY,
}
NATIVE_MECHANISMS = {
    "signalhandler",
    "Tombstone",
    "TombstoneMerged",
    "minidump",
    "mach",
    "signal",
    "nsexception",
    "cpp_exception",
    "MXCrashDiagnostic",
}
#: Nothing catches these, yet the process runs on.
SURVIVED_MECHANISMS = {
    "Unity.LogException",
    "unity.log",
    "UnobservedTaskException",
    "onunhandledrejection",
    "auto.node.onunhandledrejection",
    "auto.browser.global_handlers.onunhandledrejection",
}
NATIVE_PLATFORMS = {"native", "c", "cocoa", "objc", "swift"}


def kind_of(event: object, *, has_dump: bool = False) -> Kind | NotKept:
    """Sort an event's decoded JSON. `has_dump` says that a minidump or tombstone came with it."""
    verdict = _verdict(Node(event))
    if has_dump and isinstance(verdict, NotKept):
        return Kind.NATIVE
    return verdict


def is_event(node: Node) -> bool:
    """Tell an event from other JSON, which may well have an id and carry a report as text."""
    if not (node["event_id"] or node["platform"]):
        return False
    return bool(node["sdk"]["name"] or node["debug_meta"] or listed(node["exception"]))


def listed(node: Node) -> list[Node]:
    """Return an event's exceptions, threads or breadcrumbs, which may be wrapped in `values`."""
    entries = list(node["values"]) or list(node)
    return [entry for entry in entries if isinstance(entry.value, dict)]


def _verdict(event: Node) -> Kind | NotKept:
    if not isinstance(event.value, dict):
        return NotKept.MALFORMED
    is_fatal = event["level"].text == "fatal"
    is_native = event["platform"].text in NATIVE_PLATFORMS
    mechanisms = [exception["mechanism"] for exception in listed(event["exception"])]
    if not mechanisms:
        has_crashed = any(thread["crashed"].value is True for thread in listed(event["threads"]))
        # With Breakpad or Crashpad, the event has no text and its stack is in the minidump.
        has_text = event["message"] or event["logentry"]
        is_crash = is_fatal and is_native and (has_crashed or not has_text)
        return Kind.NATIVE if is_crash else NotKept.MESSAGE

    types = [mechanism["type"].text or "" for mechanism in mechanisms]
    for name in types:
        if name in KINDS_OF_MECHANISMS:
            return KINDS_OF_MECHANISMS[name]
    if not _is_unhandled(mechanisms, is_fatal=is_fatal):
        return NotKept.HANDLED
    if not is_fatal and not SURVIVED_MECHANISMS.isdisjoint(types):
        return NotKept.SURVIVED
    if is_native or not NATIVE_MECHANISMS.isdisjoint(types):
        return Kind.NATIVE
    return Kind.EXCEPTION


def _is_unhandled(mechanisms: list[Node], *, is_fatal: bool) -> bool:
    """Only the outermost of chained exceptions need say so, and old SDKs give only the level."""
    if any(mechanism["handled"].value is False for mechanism in mechanisms):
        return True
    return is_fatal and not any(mechanism["handled"].value is True for mechanism in mechanisms)
