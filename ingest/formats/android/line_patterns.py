"""Patterns for the lines of a tombstone other than its frames."""

import re

from ingest.formats.android.vendors import crashlytics, grapheneos, xcrash

MARKERS = (" pc ", " (SIG", "Abort message: ", "Crash dump: ")
LINE_MARKERS = (
    re.compile(r"# ?\d++`?\s++(?:pc|0x)"),  # a frame
    re.compile(r"\n(?:#\d\d|at lib|native: pc |osVersion|abortMessage)"),  # in other layouts
    re.compile(r"pc [0-9a-fA-F]++\)\n"),  # from GrapheneOS
    re.compile(r"signal:? ?\d++ ?\("),
    re.compile(r"SIG[A-Z]{2,6}+\("),  # from Bugly
    re.compile(r"\n[0-9a-f']{8,17}+[ -]++[0-9a-f.]{8}"),  # a dump of memory
    *("*** *** *** ", "Build fingerprint:", "ABI:", "Timestamp:", "Cmdline:", "pid: "),
    *("Abort message:", "backtrace:", "RELADDR", "----- pid "),
)

#: Found only at the start of a line.
OPENING = re.compile(
    "|".join(
        (
            # x0  0000006caab1f390  x1  0000006caa2aff50
            r"(?P<registers>(?:[a-z][a-z0-9]{1,5}+\s++[0-9a-f]{8,16}+(?:\s++|$))++$)",
            # 0000007fccc63b20 0000007fccc63c5f     00000074'f5200000-00000074'f5370fff     fd 3:
            r"(?P<dump>[0-9a-f']{8,17}+[ -]++(?:[0-9a-f]{8}|\.{8})|fd \d++: )",
            # Tombstone maker: 'xCrash 3.0.0'     Version '2022.3.18f1 (d29bea25151d)', Build type
            r"(?P<key>Tombstone maker|Crash time|osVersion|Version(?= ')):? ",
            # Guest thread information for tid: 2896
            r"Guest thread information for tid: (?P<guest>\d{1,9})",
            # Cause: null pointer dereference     App version: '1.2.3'
            r"(?P<detail>[cC]ause|App ID|App version|OS version|cmdline|process|threadName|package"
            r"|abortMessage): ",
            # 23 total frames
            r"(?P<total>\d{1,9}) total frames",
            # SIGSEGV(SEGV_MAPERR)     Crashed: Thread: SIGSEGV  0x0000000000000220
            r"(?P<summary>(?:[\w #-]{1,60}+:\s++){0,2}SIG[A-Z]{2,6}+\b)",
            # --------- tail end of log main
            r"(?P<log>--------- (?:tail end of )?log )",
            xcrash.BUILD_ID,
            *crashlytics.OPENINGS,
            grapheneos.BANNER,
        )
    )
)
#: Found anywhere in a line, so that an unknown log prefix does no harm. With no groups, and a
#: literal at the start of each branch, the search skips most characters.
LANDMARK = re.compile(
    r"\*\*\* \*\*\* \*\*\* |\*\*\* Crash dump: |--- --- --- "
    r"|Build fingerprint:|Abort message:|pid:(?= \d++, (?:tid|ppid))|Cmdline:"
    r"|ABI:(?= '| (?:arm|arm64|x86|x86_64)$)|Guest architecture:(?= ')"
    r"|Timestamp:(?= \d{4}-)|Crash type:(?= ')|backtrace:(?<![Ss]tack backtrace:)$"
    r"|RELADDR(?= ++FUNCTION)|Page size:(?= \d{4,5} bytes)"
    # signal 11 (SIGSEGV), code 1     Fatal signal 6 (SIGABRT)     SIGSEGV(SEGV_MAPERR)
    r"|signal(?=:? ?\d++ ?\((?:SIG|<debuggerd))|Fatal signal(?= \d++ \()"
    r"|SIG(?=[A-Z]{3,4}+\([A-Z]++_)"
    # deallocated by thread 16227:
    r"|deallocated by thread \d++:$|allocated by thread \d++:$"
    # ----- pid 11442 at 2023-08-15     "main" prio=5 tid=1 Native     main (native):tid=1 systid=7
    r"|----- pid (?=\d)|\" (?=(?:daemon )?(?:prio=\d++ )?(?:tid|sysTid)=\d)|\):(?=tid=\d)"
    # 24 bytes unreachable at a11e6748     Backtrace at time of allocation:
    r"|bytes unreachable at |Backtrace at time of "
    # This routine is blocking the main thread, causing an ANR       between Play Console's frames
    r"|the main thread, causing an ANR"
)
#: The stacks below these are of a process that goes on running.
THREAD_DUMP_LANDMARKS = (
    "----- pid ",
    '" ',
    "):",
    "bytes unreachable at ",
    "Backtrace at time of ",
    "the main thread, causing an ANR",
)

#: Other tools' names for the fields of a tombstone.
SYNONYMS = {
    "osVersion": "Build fingerprint",
    "cmdline": "Cmdline",
    "process": "Cmdline",
    "abortMessage": "Abort message",
    "cause": "Cause",
}
#: These head each of the other threads, too.
THREAD_KEYS = ("pid", "Cmdline", "backtrace", "total frames")
