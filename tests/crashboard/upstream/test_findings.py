import subprocess
import sys

import pytest

from crashboard.upstream.findings.rules import findings_for
from ingest.crash import Frame, Instruction
from tests.ingest.grouping.stacks import ABORT, crash, frame

SEGV = {"signal": "SIGSEGV"}
SME = [Instruction(0x10, "rdsvl x0, #1", is_current=True, feature="SME")]

CASES = {
    "null": (crash("a`f", **SEGV, fault_address=8), {"null_dereference": True}),
    "near null": (crash("a`f", **SEGV, fault_address=0x4010), {"null_dereference": False}),
    "x86 protection fault": (crash("a`f", **SEGV, code="SI_KERNEL", fault_address=0), {}),
    "a signal that was sent": (crash("a`f", **SEGV, exception="EXC_CRASH", fault_address=0), {}),
    "an abort has no fault address": (crash(*ABORT, "a`f", signal="SIGABRT", fault_address=0), {}),
    "wild pointer": (crash("a`f", **SEGV, fault_address=0x7A12345678), {}),
    "page boundary": (
        crash("a`f", **SEGV, fault_address=0xB400007A12344000),
        {"page_boundary": False},
    ),
    "garbage that ends in zeros": (crash("a`f", **SEGV, fault_address=0x3F836300000000), {}),
    "a library's own trap on x86": (
        crash("a`f", signal="SIGILL", message="BUG IN CLIENT OF LIBDISPATCH: Over-release"),
        {},
    ),
    "an exception's type with no signal": (
        crash("a`f", signal=None, message="kotlin.IllegalStateException: closed"),
        {"uncaught_exception": True},
    ),
    "AppKit's trap for an exception": (
        crash("a`-[NSApplication _crashOnException:]", "a`f", signal="SIGTRAP"),
        {"uncaught_exception": True},
    ),
    "misaligned": (
        crash("a`f", signal="SIGBUS", code="BUS_ADRALN", fault_address=1),
        {"misaligned_access": True},
    ),
    "illegal": (crash("a`f", signal="SIGILL"), {"illegal_instruction": True}),
    "feature by name": (
        crash("a`dot_i8mm", signal="SIGILL"),
        {"illegal_instruction": True, "cpu_feature": False},
    ),
    "a name that only contains one": (
        crash("a`smear", signal="SIGILL"),
        {"illegal_instruction": True},
    ),
    "compiler's trap": (
        crash("a`f", signal="SIGILL", instructions=[Instruction(0, "udf #0", True)]),
        {},
    ),
    "recursion": (
        crash(*["a`f", "a`g"] * 40, **SEGV, fault_address=0x7A12344000),
        {"stack_overflow": False},
    ),
    "beside the stack": (
        crash("a`f", **SEGV, fault_address=0x7A1233FFF8, registers={"sp": 0x7A12340010}),
        {"stack_overflow": False},
    ),
    "stack size": (crash("a`f", message="Thread stack size exceeded"), {"stack_overflow": True}),
    "scudo": (
        crash(*ABORT, "a`f", message="Scudo ERROR: corrupted chunk header"),
        {"heap_error": True},
    ),
    "scudo without its message": (
        crash(*ABORT, "libc.so`scudo::reportHeaderCorruption(void*)", "a`f"),
        {"heap_error": False},
    ),
    "out of memory": (
        crash(*ABORT, "a`f", message="Scudo ERROR: out of memory"),
        {"out_of_memory": True},
    ),
    "mte": (crash("a`f", **SEGV, code="SEGV_MTEAERR", fault_address=0), {"heap_error": True}),
    "gwp-asan": (
        crash("a`f", **SEGV, fault_address=0x7A12344000, causes=["[GWP-ASan]: Buffer Overflow"]),
        {"heap_error": True},
    ),
    "exception": (crash(*ABORT, "a`__cxa_throw", "a`f"), {"uncaught_exception": True}),
    "unnamed exception": (
        crash("CoreFoundation`0x1", "libobjc.A.dylib`0x2", "App`f", message="no input"),
        {"uncaught_exception": True},
    ),
    "swift check": (
        crash("App`Swift runtime failure: arithmetic overflow", "App`f()"),
        {"swift_trap": True},
    ),
    "swift breakpoint": (
        crash(frame("App`f()", file="F.swift"), exception="EXC_BREAKPOINT"),
        {"swift_trap": False},
    ),
    "swift trap on x86": (
        crash(
            frame("App`f()", file="F.swift"), exception="EXC_BAD_INSTRUCTION", code="EXC_I386_INVOP"
        ),
        {"swift_trap": False},
    ),
    "jni": (
        crash(*ABORT, "a`f", message="JNI DETECTED ERROR IN APPLICATION: use of deleted reference"),
        {"jni_misuse": True},
    ),
    "inside jni": (
        crash("libart.so`art::JNI<false>::GetObjectClass()", "a`f"),
        {"jni_misuse": False},
    ),
    "driver": (crash("libc.so`memcpy", "libGLES_mali.so`0x10", "a`draw"), {"gpu_driver": True}),
    "called back by a driver": (crash("a`on_error", "libGLES_mali.so`0x10"), {}),
    "system only": (crash("Espresso`run", "libdispatch.dylib`0x10"), {"system_only": True}),
    "cut off in libc": (crash("libc.so`strlen"), {}),
    "empty": (crash(), {}),
}


@pytest.mark.parametrize(("report", "expected"), CASES.values(), ids=CASES)
def test_findings(report, expected):
    found = findings_for(report)
    assert {finding.kind: finding.certain for finding in found} == expected
    assert all(finding.evidence for finding in found)


def test_a_call_through_null_is_named_as_one():
    (finding,) = findings_for(crash(Frame(address=0), "a`f", **SEGV, fault_address=0))
    assert finding.text == "A null function pointer was called."


def test_the_instruction_names_its_feature_and_only_an_emulator_is_blamed():
    certain, likely = findings_for(crash("a`f", signal="SIGILL", instructions=SME, emulator=True))
    assert "needs SME" in certain.text
    assert "rdsvl" in certain.evidence
    assert "emulator" in likely.text
    assert "emulator" not in findings_for(crash("a`f", signal="SIGILL", instructions=SME))[1].text


def test_the_pure_parts_need_no_django():
    code = "import sys, crashboard.upstream.reports.links; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
