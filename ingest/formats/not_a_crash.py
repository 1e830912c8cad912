"""Explaining what a file is, when it holds no native crash."""

import json
import re

from ingest.formats.other_tools import NUMBERED_STACK, UNKNOWN_LAYOUT, name_tool
from ingest.formats.unwrap import Document
from symbols.binaries.file_types import HEAD_BYTES, is_binary, is_build, is_source_bundle

EMPTY = "The file is empty."
BUILD = "This is a binary, not a crash report. Upload it under Builds."
SOURCES = "This is a source bundle, not a crash report. Upload it under Builds."
SYMBOLS = (
    "This is a symbol file or an R8 mapping, not a crash report. Upload it under Builds. "
    "A mapping needs its UUID: name it UUID.txt, or give the command --mapping-uuid."
)
UNKNOWN_BINARY = "This is binary data of no known crash format."
NOTHING = (
    "No native crash was found. Expected an Android tombstone or logcat, "
    "an lldb, Xcode or gdb backtrace, an Apple crash report, a minidump or a Sentry event."
)
ANR = (
    "This is a thread dump, or a part of an ANR (Application Not Responding) report, that does not "
    "show a hung main thread. Upload the app's ANR trace, with the thread “main” and its heading."
)
BUGREPORT_ANR = (
    "A bugreport's ANR traces are not read, since it has those of every app. "
    "To add one, upload its file from the folder FS/data/anr by itself."
)
JETSAM = "This is a jetsam event that lacks the process which was killed. Upload all of it."
PANIC = "This is a kernel panic, not an app's crash."
HANG = "This is a report of a hang or of resource use, not a crash."
LEAKS = "This is LeakSanitizer's list of memory that was never freed, not a crash."
SCRIPT = "This is a script's exception (Dart, JavaScript or Python), not a native crash."
UNKNOWN_JSON = (
    "This is JSON of no known kind. Expected an .ips file, a MetricKit payload or a Sentry event."
)
WARNING = "This is a warning from one of Xcode's checkers, not a crash."

#: By the start of the file.
BINARY_KINDS = {
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF8"): "This is an image. Upload the crash as text.",
    (b"%PDF",): "This is a PDF file. Upload the crash as text.",
    (b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ", b"BZh9", b"\x28\xb5\x2f\xfd"): (
        "This kind of archive is not opened. Use zip, gzip or tar."
    ),
}
#: By the `bug_type` of an .ips file.
IPS_KINDS = {"298": JETSAM, "210": PANIC, "110": PANIC, "288": HANG, "202": HANG, "385": HANG}
#: By a line of the text. The first that fits is taken.
TEXT_KINDS = [
    (re.compile(pattern), detail)
    for pattern, detail in (
        # * thread #1, stop reason = breakpoint 1.1
        (
            r"stop reason = (?:breakpoint|watchpoint|step|instruction)|Thread \d++: breakpoint",
            "This is a debugger's stop at a breakpoint or after a step, not a crash.",
        ),
        # * thread #1, stop reason = signal SIGSTOP
        (r"stop reason = ", "This is a process that was paused in a debugger, not a crash."),
        # signal 35 (<debuggerd signal>), code -1 (SI_QUEUE)
        (r"<debuggerd signal>", "This is a dump that was asked of a running process, not a crash."),
        # runtime.cc:708] Runtime aborting...
        (
            r"Runtime aborting\.\.\.|JNI DETECTED ERROR",
            "This is the runtime's log of an abort, without the crash itself. "
            "Upload the lines tagged DEBUG that follow it.",
        ),
        # ==4242==ERROR: AddressSanitizer failed to allocate 0xb0c000 bytes of FakeStack
        (
            r"(?:ERROR|FATAL): \w{1,20}Sanitizer",
            "This is a sanitizer's message that it could not run. It reports no error in the app.",
        ),
        # Crash type: 'anr'     ANR in com.example.app     ----- pid 11442 at 2023-08-15
        # "main" prio=5 tid=1     main (native):tid=1 systid=4242
        (
            r"Crash type: 'anr'|ANR in \w|----- pid \d++ at "
            r"|(?:\" (?:daemon )?(?:prio=\d++ )?|\):)tid=\d|\w \(Native method\)",
            ANR,
        ),
        # FATAL EXCEPTION: main     at android.os.Looper.loop(Looper.java:214)
        (
            r"FATAL EXCEPTION|Crash type: 'java'|\.(?:java|kt):\d++\)",
            "This is a Java or Kotlin exception, not a native crash.",
        ),
        (r"Largest process: |JetsamEvent", JETSAM),
        (r"panic\(cpu ", PANIC),
        # Event:           cpu usage
        (r"Event: ++(?:hang|cpu usage|wakeups|disk writes)|Analysis of sampling ", HANG),
        (
            r"Non-fatal Exception: ",
            "This is an error that the app logged and survived, not a crash.",
        ),
        (r"Main Thread Checker: |Thread Performance Checker: ", WARNING),
        # Exception Note:  SIMULATED (this is NOT a crash)
        (r"this is NOT a crash", HANG),
        # Thread 3:     Binary Images:     com.apple.main-thread
        (
            r"(?m)^Thread \d++(?: name)?:|^Binary Images:|^com\.apple\.[\w.-]++\n0 ",
            "This is a part of an Apple report that lacks the crashed thread. Upload all of it.",
        ),
        (
            r"Retail Branding\W{1,3}Marketing Name",
            "This is Google Play's list of devices, not a crash report. "
            "Import it under Settings, Device names, or with `crashboard devices FILE`.",
        ),
        # Traceback (most recent call last):     (package:app/main.dart:12:3)
        (
            r"Traceback \(most recent call last\)|\.dart:\d|\.(?:js|jsbundle|bundle):\d",
            SCRIPT,
        ),
    )
]
#: So much of each end of a long text is searched.
SEARCHED = 1 << 20
GARBLED_SAMPLE = 4096
NO_LINE_ENDS = (
    "This is a crash report whose line ends were removed, as `curl -d` does. "
    "Send the file unchanged, with `curl --data-binary`."
)
# ***Build fingerprint:     'arm64'Timestamp:     <<<uid:     104Exception Type:
GLUED_HEADING = re.compile(
    r"[*'](?:Build fingerprint|Revision|ABI|Timestamp|Crash type): ['\d]|<<<(?:uid:|signal )"
    r"|[\d)](?:Exception Type|Report Version): "
)


class NoCrashError(Exception):
    """A reader knows the file for its own, and finds no crash in it. The message says why."""


def best_explanation(details: list[str | None]) -> str:
    """Choose the most specific of the reasons why the files of an upload hold no crash."""
    if BUILD in details:
        return BUILD
    if len(details) == 1:
        return details[0] or NOTHING
    vague = (None, EMPTY, UNKNOWN_BINARY, *BINARY_KINDS.values())
    return next((detail for detail in details if detail and detail not in vague), NOTHING)


def explain_binary(data: bytes, name: str) -> str | None:
    """Return what a file is, if its first bytes rule out a crash report."""
    if is_binary(data[:HEAD_BYTES], name):
        return BUILD
    if is_source_bundle(data[:HEAD_BYTES]):
        return SOURCES
    if is_build(data[:HEAD_BYTES], name):
        return SYMBOLS
    return next((kind for magics, kind in BINARY_KINDS.items() if data.startswith(magics)), None)


def explain_text(document: Document, original: str) -> str | None:
    if document.refusal:
        return document.refusal
    for report in document.objects:
        if (bug_type := report.node["bug_type"].text) and bug_type not in ("309", "109"):
            return IPS_KINDS.get(
                bug_type, f"This is an Apple diagnostic of bug type {bug_type[:9]}, not a crash."
            )
    text = document.text[:SEARCHED] + document.text[SEARCHED:][-SEARCHED:]
    if not text.strip():
        if document.objects:
            return "The report ends before its crash details."
        return UNKNOWN_JSON if "{" in original else EMPTY
    kind = next((detail for pattern, detail in TEXT_KINDS if pattern.search(text)), None)
    if kind in (None, SCRIPT):  # An interpreter lists its script's frames below the native ones.
        kind = name_tool(text) or kind
    if kind is None and NUMBERED_STACK.search(text):
        return UNKNOWN_LAYOUT
    return kind or (UNKNOWN_JSON if _is_json(original) else None)


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text[:SEARCHED]), dict | list)
    except (ValueError, RecursionError):
        return False


def is_garbled(text: str) -> bool:
    """Tell whether a text was decoded from binary data. A crashed writer may pad a log with NUL."""
    sample = text[:GARBLED_SAMPLE].strip("\0")
    return sample.count("\0") + sample.count("\ufffd") > max(8, len(sample) // 4)


def lost_its_line_ends(text: str) -> bool:
    """With nothing in their place, one thread of a report cannot be told from the next."""
    return "\n" not in text.strip() and bool(GLUED_HEADING.search(text))
