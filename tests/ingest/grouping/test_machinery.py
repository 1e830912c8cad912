"""Runtimes, checks and crash reporters neither title a signature nor end it."""

import pytest

from ingest.crash import Frame
from ingest.grouping import sign
from tests.ingest.grouping.stacks import ABORT, crash, key

QUEUE_CHECK = [
    "libdispatch.dylib`_dispatch_assert_queue_fail",
    "libdispatch.dylib`dispatch_assert_queue",
]
MACHINERY = {
    "Swift 6.0 isolation": [*QUEUE_CHECK, "swift_task_isCurrentExecutorImpl(swift::ExecutorRef)"],
    "Swift 6.2 isolation": [
        *QUEUE_CHECK,
        "_swift_task_checkIsolatedSwift",
        "swift_task_isCurrentExecutorWithFlagsImpl(swift::SerialExecutorRef)",
        "App`_checkExpectedExecutor(_filenameStart:_filenameLength:_line:_executor:)",
    ],
    "assumeIsolated": [*QUEUE_CHECK, "App`specialized static MainActor.assumeIsolated<A>(_:file:)"],
    "dispatchPrecondition": [*QUEUE_CHECK, "App`dispatchPrecondition(condition:)"],
    "Kotlin/Native": [
        *ABORT,
        "App`(anonymous namespace)::terminateWithUnhandledException(ObjHeader*)::$_1::operator()()",
        "App`(anonymous namespace)::processUnhandledException(ObjHeader*)",
        "App`kfun:kotlinx.coroutines.internal#propagateExceptionFinalResort(kotlin.Throwable){}",
        "App`kfun:kotlinx.coroutines.JobSupport.finalizeFinishingState#internal",
        "App`kfun:kotlin.coroutines.native.internal.BaseContinuationImpl#resumeWith(kotlin.Result){}",
    ],
    "Kotlin/Native from Swift": [
        *ABORT,
        "App`kotlin::ProcessUnhandledException(ObjHeader*)",
        "App`Kotlin_ObjCExport_trapOnUndeclaredException",
    ],
    "Crashlytics": ["App`write_report", "App`FIRCLSHandler", "App`FIRCLSSignalHandler"],
    "Bugsnag": [*ABORT, "App`write_report", "App`CPPExceptionTerminate()"],
    "Breakpad": ["App`dump", "App`google_breakpad::ExceptionHandler::SignalHandler(int)"],
    "Mono": [*ABORT, "App`mono_handle_native_crash", "App`mono_sigsegv_signal_handler_debug"],
    "Embrace": ["libc.so`raise", "libembrace-native.so`0x1200", "libsigchain.so`0x400"],
    "an unknown terminate handler": [
        *ABORT,
        "App`last_words",
        "__cxxabiv1::__terminate(void (*)())",
    ],
    "a Rust panic hook": [
        "App`report::send",
        "App`std::panicking::panic_with_hook::h9f011013b838d708",
        "App`core::cell::panic_already_borrowed",
        "App`core::cell::RefCell<T>::borrow_mut",
    ],
    "a folded function": [Frame("App", address=0x40, raw_function="<deduplicated_symbol>")],
    "an outlined function": ["App`OUTLINED_FUNCTION_12", "App`outlined copy of Page"],
}


@pytest.mark.parametrize("machinery", MACHINERY.values(), ids=MACHINERY)
def test_the_caller_of_machinery_titles_and_signs(machinery):
    signed = sign(crash(*machinery, "App`draw"))
    assert signed.title.removeprefix("Abort in ").partition(":")[0] == "draw"
    assert signed.key != key(*machinery, "App`save")


@pytest.mark.parametrize("machinery", MACHINERY.values(), ids=MACHINERY)
def test_a_stack_of_machinery_alone_is_weak_and_titled_by_no_function(machinery):
    signed = sign(crash(*machinery))
    assert signed.weak
    assert signed.title.endswith((" App", "no specific frame", "wrong queue", ".so"))


def test_a_handler_between_unnamed_frames_of_the_cxx_runtime_is_cut():
    def stack(handler, thrower):
        runtime = ["libc++abi.dylib`0x10", "libc++abi.dylib`0x20"]
        return ["libsystem_c.dylib`0x30", *runtime, handler, *runtime, thrower]

    signed = sign(crash(*stack("App`0x500", "App`draw"), signal="SIGABRT"))
    assert signed.title == "Abort in draw"
    assert signed.key == key(*stack("App`last_words", "App`draw"), signal="SIGABRT")


def test_an_isolation_check_without_names_is_titled_by_its_caller():
    stack = ["libdispatch.dylib`0x10", "libswift_Concurrency.dylib`0x20", "App`draw"]
    assert sign(crash(*stack, signal="SIGTRAP")).title == "Abort in draw"


def test_a_fault_inside_a_crash_reporter_is_its_own():
    stack = ["libc.so`strlen", "libsentry.so`sentry_value_new_string", "libapp.so`log_event"]
    assert sign(crash(*stack, signal="SIGSEGV")).title == "strlen from sentry_value_new_string"
    below_unnamed = sign(crash("libc.so`0x10", *stack, signal="SIGSEGV"))
    assert below_unnamed.title.endswith("from sentry_value_new_string")


def test_general_purpose_code_alone_is_told_apart_by_its_library():
    def in_library(name):
        libc = ["libc.so`HandleUsingDestroyedMutex", "libc.so`pthread_mutex_lock"]
        return sign(crash(*ABORT, *libc, f"{name}`std::__ndk1::mutex::lock()"))

    assert in_library("libink.so").title == "libink.so: a destroyed mutex was used"
    assert in_library("libink.so").weak
    assert in_library("libink.so").key != in_library("libpen.so").key
    assert key("libink.so`memcpy") != key("libpen.so`memcpy")


def test_an_exception_with_no_reason_and_no_stack_is_titled_by_its_name():
    def recorded(name):
        queue = "com.google.firebase.crashlytics.ios.exception"
        return sign(crash("App`FIRCLSProcessRecordAllThreads", message=name, thread_name=queue))

    assert recorded("NSRangeException").title == "NSRangeException"
    assert recorded("NSRangeException").weak
    assert recorded("NSRangeException").key != recorded("NSGenericException").key


def test_a_panics_place_counts_only_without_a_specific_frame():
    words = "called `Option::unwrap()` on a `None` value"
    here = f"panicked at /home/ci/app/src/png.rs:41:9: {words}"
    there = f"panicked at /home/ci/app/src/gif.rs:7:9: {words}"

    assert sign(crash(message=here)).title == f"Panic at png.rs:41: {words}"
    assert key(message=here) != key(message=there)
    assert key(*ABORT, "App`draw", message=here) == key(*ABORT, "App`draw", message=words)


def test_a_stock_panic_in_rusts_own_library_is_weak():
    words = "panic in a function that cannot unwind"
    signed = sign(crash(message=f"panicked at library/core/src/panicking.rs:225:5: {words}"))
    assert (signed.title, signed.weak) == (words, True)
