"""Apple's termination reason: which part of the system ended a process, and why."""

import re

from ingest.crash import Crash, Kind, Termination
from ingest.formats.apple.frame_symbols import integer
from ingest.formats.fields.fatal_messages import fatal_message

NUMBER = r"(?P<code>0x[0-9a-fA-F]{1,16}+|\d{1,20}+)\b"
# Namespace SPRINGBOARD, Code 0x8badf00d     FRONTBOARD 2343432205     DYLD, [0x4] Symbol missing
# RUNNINGBOARD; [3735883980]
REASON = re.compile(
    rf"(?:Namespace )?(?P<namespace>[A-Z][A-Z_]{{2,30}}+\b|<0x\w{{1,4}}+>)"
    rf"(?:[,;]? ++(?:Code |\[)?{NUMBER})?"
)
# <RBSTerminateContext| domain:10 code:0x8BADF00D explanation:scene-update watchdog transgression
CONTEXT_CODE = re.compile(rf"domain:\d{{1,4}}+ code:{NUMBER}")
# Exception Codes: 0x000000008badf00d       up to iOS 9
EXCEPTION_CODE = re.compile(NUMBER)
# scene-update watchdog transgression     com.example.app failed to scene-create after 19.6s
# WatchdogEvent: process-exit
WATCHDOG_EVENT = re.compile(
    r"(?:\bfailed to |WatchdogEvent: |\b(?=[a-z-]{1,20}+ watchdog transgression))"
    r"(?P<event>scene-create|scene-update|process-launch|process-exit|launch|resume|suspend|exit)"
)
# WatchdogVisibility: Background     ProcessVisibility: Foreground
VISIBILITY = re.compile(r"(?:Process|Watchdog)Visibility: (?P<state>Foreground|Background)")
# The app's Info.plist must contain an NSCameraUsageDescription key
USAGE_KEY = re.compile(r"\b(?:NS|NFC)[A-Za-z]{1,60}UsageDescription\b")
# This app has crashed because it attempted to access privacy-sensitive data without a usage ...
PRIVACY_MESSAGE = re.compile(r"This app (?:has crashed|attempted) .{1,400}")
# dependent dylib '@rpath/Ink.framework/Ink' not found     symbol not found in flat namespace '_f'
DYLD_MESSAGE = re.compile(r"(?:dependent dylib|symbol) [^|\n]{0,300}?not found[^|\n]{0,300}+")
#: By the code in the namespace JETSAM, as a jetsam event spells them.
JETSAM_REASONS = {
    1: "jettisoned",
    2: "highwater",
    3: "vnode-limit",
    4: "vm-pageshortage",
    5: "proc-thrashing",
    6: "fc-thrashing",
    7: Termination.OWN_LIMIT,
    11: "vm-compressor-thrashing",
    12: "vm-compressor-space-shortage",
    14: "sustained-memory-pressure",
}
#: Of a long explanation, the start says everything.
MAX_TEXT = 4_000


def set_stated_termination(crash: Crash, reason: str) -> None:
    """Take the termination from a text report's or MetricKit's line, and from `crash.causes`."""
    match = REASON.match(reason)
    namespace = match["namespace"] if match else None
    code = integer(match["code"]) if match and match["code"] else None
    set_termination(crash, namespace, code)


def set_legacy_termination(crash: Crash, exception_codes: str) -> None:
    """Up to iOS 9, the reason for a kill was printed as the code of a made-up exception."""
    if match := EXCEPTION_CODE.match(exception_codes):
        set_termination(crash, None, integer(match["code"]) or None)


def set_termination(crash: Crash, namespace: str | None, code: int | None) -> None:
    """Set the termination, with what the crash's causes and message add to it."""
    text = "\n".join([*crash.causes, crash.message or ""])[:MAX_TEXT]
    if context := CONTEXT_CODE.search(text):
        code = integer(context["code"])
    # Every ordinary crash ends in a signal, which the report states anyway.
    if namespace == "SIGNAL" or (namespace is None and code is None):
        return
    crash.causes = _with_context_joined(crash.causes)
    termination = crash.termination = Termination(namespace, code)
    if visibility := VISIBILITY.search(text):
        termination.in_foreground = visibility["state"] == "Foreground"
    if termination.is_watchdog and (event := WATCHDOG_EVENT.search(text)):
        termination.reason = event["event"]
    elif namespace == "JETSAM":
        crash.kind = Kind.MEMORY
        termination.reason = JETSAM_REASONS.get(code or 0, termination.label)
    elif namespace == "TCC":
        termination.reason = _found(USAGE_KEY, text)
        crash.message = _found(PRIVACY_MESSAGE, " ".join(text.split())) or crash.message
    elif namespace == "DYLD" and not fatal_message(crash.message or ""):
        crash.message = fatal_message(text) or _found(DYLD_MESSAGE, text) or crash.message


def _with_context_joined(causes: list[str]) -> list[str]:
    """RunningBoard's explanation is one statement, which reports break into many lines."""
    for position, cause in enumerate(causes):
        if "<RBSTerminateContext" in cause:
            return [*causes[:position], " ".join(causes[position:])]
    return causes


def _found(pattern: re.Pattern[str], text: str) -> str | None:
    match = pattern.search(text)
    return match[0] if match else None
