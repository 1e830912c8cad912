"""The header fields that Apple's text and JSON reports share."""

import re
from collections.abc import Iterable

from ingest.crash import Crash
from ingest.formats.fields.fatal_messages import UNCAUGHT, VAGUE_ENDING
from ingest.formats.fields.frames import HEX
from ingest.formats.fields.os_versions import set_os

# EXC_BAD_ACCESS (SIGSEGV)     KERN_INVALID_ADDRESS at 0x0000000000000008
EXCEPTION = re.compile(r"\bEXC_[A-Z_]++")
SIGNAL = re.compile(r"\bSIG(?!NAL)[A-Z]{2,6}+\b")
CODE = re.compile(r"\b(?:KERN|SEGV|BUS|ILL|FPE|TRAP|EXC_ARM|EXC_I386)_[A-Z_]++")
# KERN_INVALID_ADDRESS at 0x10     SIGSEGV SEGV_MAPERR 0x0000000000000010
FAULT_ADDRESS = re.compile(
    r"(?: at|garbage pointer|(?:KERN|SEGV|BUS)_[A-Z_]{1,30}+|SIG(?:SEGV|BUS)|EXC_BAD_ACCESS)"
    rf" ++0x(?P<address>{HEX})\b"
)
POSSIBLE_PAC_FAILURE = "possible pointer authentication failure"
# Runtime: iOS 17.2 (21C62)     .../Runtimes/iOS 17.2.simruntime/Contents/...
SIMULATED_OS = re.compile(r"Runtime(?:: |s/)(?P<os>[A-Za-z]{3,8} \d[\d.]{0,8}(?: \(\w++\))?)")
SIMULATOR_SIGNS = ("CoreSimulator", "launchd_sim", ".simruntime")
# NSRangeException: *** -[__NSArrayM objectAtIndex:]: index 3 beyond bounds
EXCEPTION_HEADING = re.compile(r"NS[A-Za-z]{1,60}Exception:? \S")
# App hanging for at least 2000 ms.     App Hang: The app was terminated while unresponsive
HANG = re.compile(
    r"(?:(?:Fatal )?App Hang(?:ing| Fully Blocked| Non Fully Blocked)?: )?"
    r"(?P<message>App hanging (?:for at least|between) \d.*"
    r"|The app was terminated while unresponsive|The app's main thread failed to respond.*)"
)
# abort() called     CoreSimulator 857.14 - Device: iPhone 14     dyld4 config: DYLD_ROOT_PATH=
BOILERPLATE = re.compile(
    r"abort\(\) called|CoreSimulator \d|dyld\d? (?:config|mode)|objc\[\d++\]: garbage collection"
    r"|dyld: launch, |DYLD_\w++=|Performing @selector"
    # Sentry's word for the signal
    r"|(?:Segfault|Abort|Trap|BusError|IllegalInstruction|FloatingPointException)$"
)


def set_fault(crash: Crash, kind: str, details: str) -> None:
    """Take the exception and signal from `kind`, and the code and address from `details`."""
    exception, signal = EXCEPTION.search(kind), SIGNAL.search(kind)
    code = CODE.search(details)
    crash.exception = exception[0] if exception else None
    crash.signal = signal[0] if signal else None
    crash.code = code[0] if code else None
    # Other faults print filler, or the address of the code.
    is_access = crash.exception == "EXC_BAD_ACCESS" or (
        not crash.exception and crash.signal in ("SIGSEGV", "SIGBUS")
    )
    if is_access and (fault := FAULT_ADDRESS.search(details)):
        crash.fault_address = int(fault["address"], 16)
    if POSSIBLE_PAC_FAILURE in details:
        crash.causes.append(POSSIBLE_PAC_FAILURE)


def message_of(remarks: Iterable[str]) -> str | None:
    """Return the informative part of a report's application specific information."""
    lines = "\n".join(remarks).splitlines()
    lines = [line.strip() for line in lines if line.strip() and not BOILERPLATE.match(line)]
    lines.sort(key=lambda line: UNCAUGHT not in line)
    lines = [line for line in lines if not line.endswith(VAGUE_ENDING)] or lines
    return "\n".join(lines).removeprefix("*** ") or None


def note_simulator(crash: Crash, places: Iterable[str | None]) -> None:
    """Tell a simulator by its paths. Its reports state the Mac's OS, which the app never ran on."""
    text = "\n".join(filter(None, places))
    if not text:
        return
    crash.emulator = any(sign in text for sign in SIMULATOR_SIGNS)
    if crash.emulator and crash.os_name == "macOS":
        crash.tags["host_os"] = f"macOS {crash.os_version}"
        crash.os_name = crash.os_version = crash.os_build = None
        crash.beta, crash.beta_number = False, None
    if crash.emulator and not crash.os_name and (simulated := SIMULATED_OS.search(text)):
        set_os(crash, simulated["os"])


def app_version(version: str | None, build: str | None) -> str | None:
    """Return the version that users see, or else the build number."""
    return next((text for text in (version, build) if text not in (None, "", "???", "N/A")), None)
