"""Findings about a language's runtime ending the process on purpose."""

import re

from crashboard.upstream.findings.evidence import (
    Finding,
    has_code,
    quote,
    starts_in_objc_throw,
    statement,
    top_frame,
    top_names,
)
from ingest.crash import Crash
from ingest.grouping import Rules
from ingest.grouping.calls import calls_of, jni_entry

_UNCAUGHT = re.compile(r"uncaught (?:foreign )?exception|terminate called after throwing")
_THROWERS = ("__cxa_throw", "__cxa_rethrow", "objc_exception_throw", "objc_exception_rethrow")
_SWIFT_TRAPS = ("Swift runtime failure", "_assertionFailure", "_fatalErrorMessage")
_JNI_ERROR = re.compile(r"JNI DETECTED ERROR|JNI ERROR \(app bug\)")


def uncaught_exception(crash: Crash) -> Finding | None:
    if said := statement(crash, _UNCAUGHT):
        evidence = quote(said)
    elif crash.exception_frames:
        evidence = "The report lists where it was thrown."
    elif thrower := next((name for name in top_names(crash) if name in _THROWERS), None):
        evidence = f"The stack passes through {thrower}."
    elif crash.message and not (crash.signal or crash.exception) and starts_in_objc_throw(crash):
        evidence = quote(crash.message)
    else:
        return None
    return Finding("uncaught_exception", "An exception was thrown and not caught.", True, evidence)


def swift_trap(crash: Crash) -> Finding | None:
    if trap := next((name for name in top_names(crash) if name.startswith(_SWIFT_TRAPS)), None):
        evidence = quote(crash.message) if crash.message else f"The stack passes through {trap}."
        return Finding("swift_trap", "A Swift runtime check failed.", True, evidence)
    top = top_frame(crash)
    # Swift traps with `brk` on Arm, and with the illegal `ud2` on x86.
    is_brk = crash.signal == "SIGTRAP" or crash.exception == "EXC_BREAKPOINT"
    is_ud2 = has_code(crash, "I386_INVOP") or (crash.signal == "SIGILL" and crash.arch == "x86_64")
    is_swift = top and (
        (top.file or "").endswith(".swift")
        or (top.module or "").startswith("libswift")
        or (top.raw_function or "").startswith(("$s", "_$s"))
    )
    if not (is_swift and (is_brk or is_ud2)):
        return None
    text = "Probably a Swift check failed, such as unwrapping nil or an index out of range."
    return Finding("swift_trap", text, False, f"{crash.exception or crash.signal} in Swift code.")


def jni_misuse(crash: Crash) -> Finding | None:
    if said := statement(crash, _JNI_ERROR):
        return Finding("jni_misuse", "The runtime caught a misuse of JNI.", True, quote(said))
    calls = calls_of(crash, Rules.default())
    if (entry := jni_entry(calls)) is None:
        return None
    text = "Probably a JNI call was given a bad pointer or reference, or references leak."
    return Finding("jni_misuse", text, False, f"The crash is inside {calls[entry].name}.")
