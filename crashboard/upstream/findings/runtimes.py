"""Findings about a language's runtime ending the process on purpose."""

import re
from itertools import dropwhile

from crashboard.upstream.findings.calls import default_calls
from crashboard.upstream.findings.evidence import (
    Finding,
    has_code,
    quote,
    sign_of,
    statement,
    top_frame,
    top_names,
)
from ingest.crash import Crash
from ingest.grouping.calls import Call, jni_entry
from ingest.grouping.text.globs import Globs

_SWIFT_TRAPS = ("Swift runtime failure", "_assertionFailure", "_fatalErrorMessage")
# Incorrect actor executor assumption; Expected same executor as MainActor.
_WRONG_ACTOR = re.compile(
    r"Incorrect actor executor assumption|data race detected: .{0,40}function at"
    r"|Unexpected isolation context"
)
_ISOLATION_FAILURES = Globs(["swift_task_reportUnexpectedExecutor", "*swift_task_checkIsolated*"])
#: These also run when all is well, so they count only under a failed assertion.
_ISOLATION_CHECKS = Globs(
    ["swift_task_isCurrentExecutor*", "_checkExpectedExecutor*", "*checkIsolated*"]
)
# thread 'main' panicked at src/lib.rs:4:5:    called `Option::unwrap()` on a `None` value
_PANIC = re.compile(
    r"panicked at |called `(?:Option|Result)::\w+\(\)` on |index out of bounds: the len is"
    r"|panic in a (?:function that cannot unwind|destructor)|attempt to \w+(?: \w+)? with overflow"
)
_PANIC_FUNCTIONS = Globs(
    [
        "core::panicking::*",
        "std::panicking::*panic_with_hook*",
        "std::panicking::begin_panic*",
        "*rust_panic",
        "*rust_begin_unwind",
        "*__rust_start_panic*",
    ]
)
_SECOND_PANIC = re.compile(r"panic in a (?:function that cannot unwind|destructor)")
_NO_UNWINDING = Globs(["*::panic_cannot_unwind", "*::panic_no_unwind", "*::panic_in_cleanup"])
_JNI_ERROR = re.compile(r"JNI DETECTED ERROR|JNI ERROR \(app bug\)")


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
    if not (is_swift and (is_brk or is_ud2)) or actor_isolation(crash):
        return None
    text = "Probably a Swift check failed, such as unwrapping nil or an index out of range."
    return Finding("swift_trap", text, False, f"{crash.exception or crash.signal} in Swift code.")


def actor_isolation(crash: Crash) -> Finding | None:
    evidence = sign_of(crash, _WRONG_ACTOR, _ISOLATION_FAILURES)
    is_certain = bool(evidence)
    if not evidence and _traps_under_swift_concurrency(crash):
        evidence = "The trap is in libdispatch, which Swift's concurrency runtime called."
        is_certain = any(name in _ISOLATION_CHECKS for name in top_names(crash))
    if not evidence:
        return None
    text = (
        f"{'Code' if is_certain else 'Probably code'} that belongs to an actor ran on another "
        "queue. A closure written in a @MainActor type inherits that isolation: if a framework "
        "calls it in the background, mark it @Sendable, or the method nonisolated."
    )
    return Finding("actor_isolation", text, is_certain, evidence)


def _traps_under_swift_concurrency(crash: Crash) -> bool:
    calls = default_calls(crash)
    callers = list(dropwhile(_may_be_queue_assertion, calls))
    if len(callers) in (0, len(calls)) or crash.is_memory_fault:
        return False
    if callers[0].name:
        return callers[0].name in _ISOLATION_CHECKS
    is_trap = crash.signal in ("SIGTRAP", "SIGILL") or crash.exception == "EXC_BREAKPOINT"
    return is_trap and (callers[0].frame.module or "").startswith("libswift_Concurrency")


def _may_be_queue_assertion(call: Call) -> bool:
    if call.name:
        return "dispatch_assert_queue" in call.name
    return (call.frame.module or "").startswith("libdispatch")


def rust_panic(crash: Crash) -> Finding | None:
    evidence = sign_of(crash, _PANIC, _PANIC_FUNCTIONS)
    if not evidence:
        return None
    if sign_of(crash, _SECOND_PANIC, _NO_UNWINDING):
        text = (
            "Rust code panicked, and the panic could not unwind out of a foreign function or a "
            "destructor. The cause is the first panic, which is in the log before the crash."
        )
    else:
        text = (
            "Rust code panicked, as on a failed unwrap or an index out of range. "
            "Return an error there, or catch the panic where other languages call in."
        )
    return Finding("rust_panic", text, True, evidence)


def jni_misuse(crash: Crash) -> Finding | None:
    if said := statement(crash, _JNI_ERROR):
        return Finding("jni_misuse", "The runtime caught a misuse of JNI.", True, quote(said))
    calls = default_calls(crash)
    entry = jni_entry(calls)
    if entry is None:
        return None
    text = "Probably a JNI call was given a bad pointer or reference, or references leak."
    return Finding("jni_misuse", text, False, f"The crash is inside {calls[entry].name}.")
