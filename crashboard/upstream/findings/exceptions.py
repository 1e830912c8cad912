"""Findings about a native crash that an uncaught exception caused."""

import re

from crashboard.upstream.findings.calls import default_calls
from crashboard.upstream.findings.evidence import (
    Finding,
    quote,
    sign_of,
    starts_in_objc_throw,
    statement,
    top_name_in,
)
from crashboard.upstream.findings.runtimes import rust_panic
from ingest.crash import Crash
from ingest.grouping.calls import UNNAMED_THROW
from ingest.grouping.text.globs import Globs

# terminating due to uncaught exception of type int    NSRangeException: index 3 beyond bounds
_UNCAUGHT = re.compile(
    r"uncaught (?:foreign )?exception|terminate called after throwing|Uncaught Kotlin exception"
    r"|^(?:NS\w+Exception|RCTFatalException|Il2CppExceptionWrapper)(?::|$)"
)
# facebook::jsi::JSError: ...     kotlin.IllegalStateException: ...
_QUALIFIED_TYPE = re.compile(r"(?:\w++(?:::|\.))++\w*(?:Exception|[Ee]rror)(?:: |$)")
#: These run only while an exception is in flight.
_THROWERS = Globs(
    [
        "__cxa_throw",
        "__cxa_rethrow",
        "__cxxabiv1::failed_throw",
        "__clang_call_terminate",
        "__cxa_call_terminate",
        "std::rethrow_exception",
        "objc_exception_throw",
        "objc_exception_rethrow",
        "__handleUncaughtException",
        "*NSApplication _crashOnException:]",
        # Kotlin/Native, and Mono
        "*erminateWithUnhandledException*",
        "*rocessUnhandledException*",
        "Kotlin_ObjCExport_trapOnUndeclaredException",
        "ReportBacktraceToIosCrashLog",
        "mono_invoke_unhandled_exception_hook",
        "xamarin_unhandled_exception_handler",
    ]
)
#: These also run for other reasons, such as a `std::thread` that was destroyed without a join.
_TERMINATORS = Globs(
    [
        "std::terminate",
        "std::__terminate",
        "__cxxabiv1::__terminate",
        "*objc_terminate",
        "*_terminate_handler",
        "*TerminateHandler",
    ]
)
# terminate called without an active exception    libc++abi: terminating
_NO_EXCEPTION = re.compile(r"without an active exception|terminating$|[Pp]ure virtual")


def uncaught_exception(crash: Crash) -> Finding | None:
    if rust_panic(crash):  # Its backtrace is kept like an exception's, and it unwinds like one.
        return None
    if evidence := _proof(crash):
        text = "An exception was thrown and not caught."
        return Finding("uncaught_exception", text, True, evidence)
    if evidence := _hint(crash):
        text = (
            "Probably an exception was thrown and not caught. The stack no longer shows where: "
            "look for its reason in the log, or stop on throws in a debugger."
        )
        return Finding("uncaught_exception", text, False, evidence)
    return None


def _proof(crash: Crash) -> str | None:
    if crash.exception_frames and not statement(crash, _UNCAUGHT):
        return "The report lists where it was thrown."
    if evidence := sign_of(crash, _UNCAUGHT, _THROWERS):
        return evidence
    if crash.signal or crash.exception or not crash.message:
        return None
    is_thrown = starts_in_objc_throw(crash) or _QUALIFIED_TYPE.match(crash.message)
    return quote(crash.message) if is_thrown else None


def _hint(crash: Crash) -> str | None:
    if crash.is_memory_fault or statement(crash, _NO_EXCEPTION):
        return None
    if name := top_name_in(crash, _TERMINATORS):
        return f"The stack passes through {name}."
    if any(call.rule is UNNAMED_THROW for call in default_calls(crash)):
        return "The abort came from libc++abi, the C++ runtime."
    return None
