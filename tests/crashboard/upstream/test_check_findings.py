"""Findings about runtimes and protections that end a process on purpose."""

import pytest

from crashboard.upstream.findings.rules import blames_the_caller, findings_for
from ingest import formats
from ingest.crash import Instruction, Kind, Termination
from ingest.formats.apple.header import POSSIBLE_PAC_FAILURE
from tests.ingest.grouping.stacks import ABORT, crash
from tests.support import crashes, needs

TRAP = {"signal": "SIGTRAP", "exception": "EXC_BREAKPOINT"}
DENIED = {"signal": "SIGSEGV", "code": "SEGV_ACCERR", "fault_address": 0x7B00000648}
QUEUE_CHECK = ["libdispatch.dylib`_dispatch_assert_queue_fail", "dispatch_assert_queue"]
TERMINATE = [*ABORT, "App`last_words", "std::__terminate(void (*)())"]
MISALIGNED = '"libink.so" program alignment (4096) cannot be smaller than system page size (16384)'

CASES = {
    "authentication failed": (
        crash("a`f", exception="EXC_BAD_ACCESS", code="EXC_ARM_PAC_FAIL"),
        {"pointer_authentication": True},
    ),
    "authentication trap": (
        crash("a`f", **TRAP, instructions=[Instruction(0, "brk #0xc472", True)]),
        {"pointer_authentication": True},
    ),
    "killed over authentication": (
        crash("a`f", exception="EXC_BAD_ACCESS", termination=Termination("PAC_EXCEPTION", 1)),
        {"pointer_authentication": True},
    ),
    "a forged pointer led into unsigned memory": (
        crash("a`f", causes=[POSSIBLE_PAC_FAILURE], termination=Termination("CODESIGNING", 2)),
        {"terminated": True, "pointer_authentication": False},
    ),
    "another trap": (crash("a`f", **TRAP, instructions=[Instruction(0, "brk #0x1", True)]), {}),
    "guarded descriptor": (crash("close", "a`f", exception="EXC_GUARD"), {"guard_violation": True}),
    "fdsan": (crash(*ABORT, "fdsan_error(char const*)", "a`f"), {"guard_violation": True}),
    "canary": (crash(*ABORT, "__stack_chk_fail", "a`f"), {"stack_smashing": True}),
    "canary's message": (
        crash(*ABORT, "a`f", message="stack corruption detected (-fstack-protector)"),
        {"stack_smashing": True},
    ),
    "lost tag": (
        crash(*ABORT, "libc.so`free", "a`f", message="Pointer tag for 0x7a90 was truncated, see"),
        {"heap_error": True},
    ),
    "abort in free": (crash(*ABORT, "libc.so`free", "a`f"), {"heap_error": False}),
    "isolation": (
        crash(*QUEUE_CHECK, "swift_task_isCurrentExecutorImpl", "a`f", **TRAP),
        {"actor_isolation": True},
    ),
    "isolation without names": (
        crash("libdispatch.dylib`0x10", "libswift_Concurrency.dylib`0x20", "a`f", **TRAP),
        {"actor_isolation": False},
    ),
    "isolation's message": (
        crash("a`f", message="Fatal error: Incorrect actor executor assumption; Expected main"),
        {"actor_isolation": True},
    ),
    "a queue's own assertion": (crash(*QUEUE_CHECK, "a`f", **TRAP), {}),
    "a fault in an isolation check": (
        crash("swift_task_isCurrentExecutorImpl", "a`f", signal="SIGSEGV"),
        {},
    ),
    "panic": (crash(*ABORT, "a`hook", "core::panicking::panic_fmt", "a`f"), {"rust_panic": True}),
    "panic's message": (
        crash(*ABORT, "a`0x10", message="called `Option::unwrap()` on a `None` value"),
        {"rust_panic": True},
    ),
    "panic as an exception": (
        crash(kind=Kind.EXCEPTION, exception="Panic", message="panicked at src/lib.rs:4:5"),
        {"rust_panic": True, "uncaught_exception": True},
    ),
    "a fault under catch_unwind": (crash("a`f", "std::panicking::try", signal="SIGSEGV"), {}),
    "throw under an unknown handler": (
        crash(*TERMINATE, "__cxa_throw", "a`f"),
        {"uncaught_exception": True},
    ),
    "terminate alone": (crash(*TERMINATE, "a`f"), {"uncaught_exception": False}),
    "terminate with no exception": (
        crash(*TERMINATE, "a`f", message="terminate called without an active exception"),
        {},
    ),
    "the C++ runtime without names": (
        crash("libsystem_c.dylib`0x10", "libc++abi.dylib`0x20", "a`f", signal="SIGABRT"),
        {"uncaught_exception": False},
    ),
    "Kotlin/Native": (
        crash(*ABORT, "a`terminateWithUnhandledException(ObjHeader*)"),
        {"uncaught_exception": True},
    ),
    "the linker refuses": (
        crash(kind=Kind.EXCEPTION, exception="UnsatisfiedLinkError", message=MISALIGNED),
        {"page_size": True, "uncaught_exception": True},
    ),
    "denied while loading": (
        crash("a`JNI_OnLoad", **DENIED, page_size=16384),
        {"page_size": False},
    ),
    "denied on the 16 KB emulator": (
        crash("a`f", **DENIED, device="sdk_gphone16k_arm64", emulator=True),
        {"page_size": False},
    ),
    "denied with small pages": (crash("a`JNI_OnLoad", **DENIED, page_size=4096), {}),
    "denied with no other evidence": (crash("a`f", **DENIED, page_size=16384), {}),
}


def kinds(report):
    return {finding.kind: finding.certain for finding in findings_for(report)}


@pytest.mark.parametrize(("report", "expected"), CASES.values(), ids=CASES)
def test_findings(report, expected):
    assert kinds(report) == expected


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("guarded descriptor", True),
        ("isolation", True),
        ("lost tag", True),
        ("denied while loading", True),
        ("authentication failed", False),
        ("canary", False),
    ],
)
def test_the_caller_is_blamed_only_where_the_os_just_refused(case, expected):
    assert blames_the_caller(CASES[case][0]) is expected


def test_apples_guess_at_authentication_is_only_likely():
    text = (needs.ROOT / "tests/fixtures/reports/apple.crash").read_text()
    remark = "0x2000000100ae9df8 -> 0x0000000100ae9df8 (possible pointer authentication failure)"
    (report,) = formats.read(text.replace("at 0x0000000000000018", f"at {remark}").encode()).crashes
    assert kinds(report) == {"pointer_authentication": False}


def test_a_stored_crash_keeps_its_page_size(project):
    text = crashes.tombstone(
        "JNI_OnLoad", signal="11 (SIGSEGV), code 2 (SEGV_ACCERR), fault addr 0x7b00000648"
    )
    small = crashes.crash(project, text.replace("ABI:", "Page size: 4096 bytes\nABI:"))
    text = text.replace("10:00:00", "11:00:00")
    large = crashes.crash(project, text.replace("ABI:", "Page size: 16384 bytes\nABI:"))
    assert (kinds(small.report), kinds(large.report)) == ({}, {"page_size": False})
