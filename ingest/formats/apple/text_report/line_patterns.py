"""Patterns for the lines of Apple's text reports, other than their frames."""

import re

from ingest.formats.fields.frames import HEX

# "0 App 0x...     0 : "0 App 0x...     at 0 App 0x...     [0] = "0 App 0x...
# The last has lost its "[0]" by now, as a log's prefix.
LIST_ITEM = re.compile(r'^(?:(?:= |\d++ : )?"|at (?=\d))')
#: The header's fields that are read.
KEYS = (
    *("Incident Identifier", "Hardware Model", "Process", "Path", "Version", "Code Type"),
    *("Parent Process", "Date/Time", "OS Version", "Release Type", "Event"),
    *("Crashed Thread", "Triggered by Thread", "Highlighted Thread"),
    *("Exception Type", "Exception Subtype", "Exception Codes", "Exception Note"),
    *("Exception Reason", "Exception Message", "Termination Reason", "Termination Description"),
    *("# Platform", "# Version", "# Date", "# OS Version", "# Device"),  # from Crashlytics
)
KEY_SPELLINGS = {key.casefold(): key for key in KEYS}
# Exception Type:  EXC_BAD_ACCESS (SIGSEGV)     Exception type: EXC_CRASH (SIGABRT)
FIELD = re.compile(rf"(?=[A-Z#])(?P<key>(?ai:{'|'.join(KEYS)})):\s++(?P<value>.+)")
# <RBSTerminateContext| domain:10     ProcessVisibility: Foreground     This app has crashed because
TERMINATION_DETAIL = re.compile(
    r"<RBSTerminateContext|(?:Process|Watchdog)Visibility: |This app has crashed because"
)
# Thread 0 Crashed:: Dispatch queue: com.apple.main-thread     Thread 0 name:  Worker
THREAD = re.compile(
    r"Thread (?P<number>\d{1,9})(?:(?P<crashed> [Cc]rashed| \(crashed\))| name)?(?::{1,2}\s*+|$)"
    r"(?!EXC_|signal SIG|Fatal error|\")(?:Dispatch queue: )?(?P<name>.*)"
)
# Thread 5 Crashed (com.example.sync):     Thread 1 (Worker):       as people abridge a report
# The word may stand on either side of the name, so `crashed` is an empty group that looks for it.
ABRIDGED_THREAD = re.compile(
    r"Thread (?P<number>\d{1,9})(?P<crashed>(?=.{0,99}?\b(?i:crashed)\b))?"
    r"(?: (?i:crashed))? \((?!Thread |LWP )(?P<name>[^()]{1,99}+)\)(?: (?i:crashed))?:?$"
)
# #2. Thread     com.apple.uikit.eventfetch-thread       from Crashlytics
THREAD_TITLE = re.compile(r"#\d++\. |Thread$|com\.apple\.")
# EXC_BAD_ACCESS KERN_INVALID_ADDRESS 0x0000000000000010     SIGSEGV (SEGV_ACCERR)
FAULT = (
    r"(?:EXC_[A-Z_]{3,20}+|SIG(?!NAL)[A-Z]{2,6}+)"
    r"(?: {1,9}+\(?[A-Z][A-Z_]{2,30}+\)?)?(?:(?: at)? {1,9}+0x[0-9a-f]{1,16}+)?"
    r"(?: Raw Text)?$"
)
# Thread #1: SIGSEGV  0x0000000000000010       Crashlytics may print a fault after a thread's name
TRAILING_FAULT = re.compile(FAULT)
# EXC_BAD_ACCESS: Attempted to dereference garbage pointer 0x8.       from Bugsnag and Sentry
# Exception: EXC_BAD_ACCESS (SIGSEGV), KERN_INVALID_ADDRESS at 0x10       as people abridge a header
DESCRIBED_FAULT = (
    r"EXC_BAD_ACCESS\W{1,3}+Attempted to dereference .++"
    r"|(?:Exception: ++)?EXC_[A-Z_]{3,20}+ \(SIG[A-Z]{2,6}+\)(?:\W{1,4}+KERN_.++)?$"
)
SECTION = re.compile(
    "|".join(
        (
            # Last Exception Backtrace:     *** First throw call stack:
            r"(?P<throw>Last Exception Backtrace|Application Specific Backtrace \d++"
            r"|[* ]*+(?:First throw call stack|Call stack at first throw)):?",
            # Fatal Exception: NSRangeException       but not java.lang.Error
            r"(?:Thread : )?Fatal Exception: "
            r"(?!\S*?(?:java|android|kotlin|io\.flutter|com\.facebook)\.)(?P<exception>.+)",
            # Non-fatal Exception: NSError     Main Thread Checker: UI API called on a background
            r"(?P<survived>Non-fatal Exception|Main Thread Checker|Thread Performance Checker): ",
            # #0. Crashed: com.apple.main-thread
            r"(?:#?\d++\.? ?|Thread : )?(?P<crashed>Crashed:) ?(?P<name>.*)",
            # Application Specific Information:
            r"(?P<remarks>Application Specific Information|Dyld Error Message):",
            # Thread 0 crashed with ARM Thread State (64-bit):
            r"(?P<registers>Thread \d++ crashed with )",
            rf"(?P<fault>{FAULT}|{DESCRIBED_FAULT})",
        )
    )
)
# x0: 0x0000000000000000   x1: 0x0000000000000001
REGISTER = re.compile(rf"\b(?P<name>[a-z][a-z0-9]{{1,5}}): 0x(?P<value>{HEX})")
# 0x10211c000 - 0x1024b3fff +App arm64  <debeff4e26534f38e59bc9de7b8daade> /path/App.app/App
IMAGE = re.compile(
    rf"0x(?P<start>{HEX})\s++-\s++0x(?P<end>{HEX})\s++\+?(?P<name>[^<]*+)"
    r"(?:<(?P<id>[0-9a-fA-F-]*+)>\s*+(?P<path>.*))?"
)
IMAGE_ARCH = re.compile(r"\b(?:arm64\w*+|armv\d\w?|x86_64h?|i386)\b")
# (0x1815f2364 0x180838528 0x1815f22ac)
BARE_ADDRESSES = re.compile(rf"\(\s*+(?P<addresses>(?:0x{HEX}(?:\s++|\b))++)")
