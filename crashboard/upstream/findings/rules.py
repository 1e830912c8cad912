"""Short statements about a resolved crash, each with its evidence.

They come from general rules, never from knowing a particular bug. A finding is certain when the
report itself says so, and likely when it is our reading of the evidence.
"""

import re
from collections.abc import Callable

from crashboard.upstream.findings.evidence import (
    NEAR_NULL,
    NULL_PAGE,
    Finding,
    bad_address,
    current_instruction,
    has_code,
    is_misaligned,
    names_a_page,
    quote,
    starts_in_objc_throw,
    statement,
    top_frame,
    top_names,
    was_sent,
)
from crashboard.upstream.findings.kinds import findings_of_kind
from ingest.crash import Crash, Kind
from ingest.grouping import Rules, is_driver, is_system, short_name
from ingest.grouping.calls import blamed_frames, calls_of, jni_entry
from ingest.grouping.recursion import find_cycle
from ingest.grouping.rules import Fault

#: A fault this near the stack pointer is in the stack's guard page.
STACK_REACH = 0x1000

# Cause: [GWP-ASan]: Use After Free on a 32-byte allocation    Scudo ERROR: corrupted chunk header
_HEAP_CHECKERS = {
    "GWP-ASan": re.compile(r"\[GWP-ASan\]"),
    "MTE": re.compile(r"\[MTE\]|SEGV_MTE[AS]ERR|EXC_ARM_MTE"),
    "Scudo": re.compile(r"Scudo ERROR"),
    "A sanitizer": re.compile(r"AddressSanitizer: (?:heap-|tag-mismatch|attempting)"),
    "The allocator": re.compile(
        r"pointer being (?:freed|realloc'd) was not allocated|double free|[Hh]eap corruption"
        r"|Incorrect checksum for freed object|CLIENT OF LIBMALLOC|fatal allocator error"
    ),
}
_OUT_OF_MEMORY = re.compile(r"out of memory|map failure|exceeds maximum supported size", re.I)
_UNCAUGHT = re.compile(r"uncaught (?:foreign )?exception|terminate called after throwing")
_THROWERS = ("__cxa_throw", "__cxa_rethrow", "objc_exception_throw", "objc_exception_rethrow")
_SWIFT_TRAPS = ("Swift runtime failure", "_assertionFailure", "_fatalErrorMessage")
_JNI_ERROR = re.compile(r"JNI DETECTED ERROR|JNI ERROR \(app bug\)")
# kai_matmul_f32_sme2_mopa    gemm__neondot
_FEATURE_IN_NAME = re.compile(
    r"(?:^|_)(?:neon)?(?P<feature>sme2?|sve2?|i8mm|dotprod|bf16|avx2|avx512|amx)(?:_|$)"
)
# udf #0    brk #0x1    ud2
_TRAP_INSTRUCTION = re.compile(r"(?:udf|brk|ud[012]|trap)\b")


def findings_for(crash: Crash) -> list[Finding]:
    """Return what can be said about the crash, certain findings first."""
    if crash.kind is not Kind.NATIVE:
        return findings_of_kind(crash)
    findings = list(filter(None, (rule(crash) for rule in _RULES)))
    if any(finding.kind in ("stack_overflow", "heap_error") for finding in findings):
        # Both end at a guard page, which then needs no other explanation.
        findings = [finding for finding in findings if finding.kind != "page_boundary"]
    return sorted(findings, key=lambda finding: not finding.certain)


def is_illegal_instruction(crash: Crash) -> bool:
    """Whether the CPU refused an instruction, other than a trap that the compiler put there."""
    if crash.signal != "SIGILL" and crash.exception != "EXC_BAD_INSTRUCTION":
        return False
    current = current_instruction(crash)
    is_trap = current and _TRAP_INSTRUCTION.match(current.text)
    return not (is_trap or was_sent(crash) or _swift_trap(crash))


def blames_the_caller(crash: Crash) -> bool:
    """Whether code that crashed this way was, as a rule, called wrongly."""
    if crash.kind is not Kind.NATIVE:
        return True
    return bool(_uncaught_exception(crash) or _jni_misuse(crash) or _swift_trap(crash))


def _null_dereference(crash: Crash) -> Finding | None:
    address = bad_address(crash)
    if address is None or address >= NEAR_NULL:
        return None
    top = top_frame(crash)
    if top and top.address == address and not top.function and not top.module:
        text = "A null function pointer was called."
    elif address < NULL_PAGE:
        text = "A null pointer was dereferenced" + (
            f", at offset {address:#x}." if address else "."
        )
    else:
        text = "Probably a null pointer was dereferenced, with a large offset."
    # x86 also reports address 0 for a general protection fault, which has many causes.
    is_exact = address > 0 or not (crash.arch or "").startswith("x86") or names_a_page(crash)
    evidence = f"The fault address is {address:#x}."
    return Finding("null_dereference", text, address < NULL_PAGE and is_exact, evidence)


def _illegal_instruction(crash: Crash) -> Finding | None:
    if not is_illegal_instruction(crash):
        return None
    signal = " ".join(filter(None, [crash.signal or crash.exception, crash.code]))
    current = current_instruction(crash)
    if current and current.feature:
        text = f"The CPU refused an instruction that needs {current.feature}."
        evidence = f"{signal} at “{current.text}”."
    else:
        text = "The CPU refused an instruction as illegal."
        evidence = f"{signal} at “{current.text}”." if current else f"The signal is {signal}."
    return Finding("illegal_instruction", text, True, evidence)


def _cpu_feature(crash: Crash) -> Finding | None:
    if not is_illegal_instruction(crash) or not (top := top_frame(crash)):
        return None
    current = current_instruction(crash)
    name = short_name(top.function or "")
    if current and current.feature:
        feature, evidence = current.feature, f"The instruction needs {current.feature}."
    elif match := _FEATURE_IN_NAME.search(name):
        feature, evidence = match["feature"].upper(), f"The name {name} mentions it."
    else:
        return None
    if crash.emulator:
        text = f"Probably the emulator advertises {feature} but cannot run it."
        evidence += " The device is an emulator."
    else:
        text = f"Probably the code uses {feature} on a CPU that lacks it."
    return Finding("cpu_feature", text, False, evidence)


def _stack_overflow(crash: Crash) -> Finding | None:
    if said := statement(crash, re.compile(r"stack overflow|stack size exceeded", re.I)):
        # A tombstone's own diagnosis is hedged too: "likely due to stack overflow".
        certain = "likely" not in said
        text = "The stack overflowed." if certain else "Probably the stack overflowed."
        return Finding("stack_overflow", text, certain, quote(said))
    if crash.signal not in (None, "SIGSEGV", "SIGBUS"):
        return None
    calls = calls_of(crash, Rules.default())
    address = bad_address(crash)
    pointer = next((crash.registers[r] for r in ("sp", "rsp", "esp") if r in crash.registers), None)
    if calls and calls[0].rule and calls[0].rule.fault is Fault.OVERFLOW:
        evidence = f"The fault is in {calls[0].name}, which probes the stack."
    elif address and pointer and abs(address - pointer) < STACK_REACH:
        evidence = f"The fault address {address:#x} is beside the stack pointer {pointer:#x}."
    elif (address is None or address >= NEAR_NULL) and (cycle := find_cycle(calls)):
        evidence = f"The stack repeats {cycle[0].name or cycle[0].frame.module} over and over."
    else:
        return None
    return Finding("stack_overflow", "Probably the stack overflowed.", False, evidence)


def _page_boundary(crash: Crash) -> Finding | None:
    address = bad_address(crash)
    if address is None or address < NEAR_NULL or address % 0x1000:
        return None
    size = "4 KB" if address % 0x4000 else "16 KB"
    text = "Probably a read or write ran off the end of a buffer, into the next page."
    evidence = f"The fault address {address:#x} is exactly on a {size} page boundary."
    return Finding("page_boundary", text, False, evidence)


def _misaligned_access(crash: Crash) -> Finding | None:
    if not is_misaligned(crash):
        return None
    where = "" if crash.fault_address is None else f", at {crash.fault_address:#x}"
    evidence = f"The fault's code is {crash.code}{where}."
    return Finding("misaligned_access", "An address was not properly aligned.", True, evidence)


def _heap_error(crash: Crash) -> Finding | None:
    if said := statement(crash, _OUT_OF_MEMORY):
        return Finding("out_of_memory", "Memory could not be allocated.", True, quote(said))
    for checker, pattern in _HEAP_CHECKERS.items():
        if said := statement(crash, pattern):
            text = f"{checker} reported a heap error, which may have begun far from this stack."
            return Finding("heap_error", text, True, quote(said))
    for name in top_names(crash):
        if name.startswith(("scudo::report", "malloc_report", "malloc_zone_error")):
            text = "Probably the allocator found the heap damaged, or was given a bad pointer."
            return Finding("heap_error", text, False, f"The abort came from {name}.")
    return None


def _uncaught_exception(crash: Crash) -> Finding | None:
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


def _swift_trap(crash: Crash) -> Finding | None:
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


def _jni_misuse(crash: Crash) -> Finding | None:
    if said := statement(crash, _JNI_ERROR):
        return Finding("jni_misuse", "The runtime caught a misuse of JNI.", True, quote(said))
    calls = calls_of(crash, Rules.default())
    if (entry := jni_entry(calls)) is None:
        return None
    text = "Probably a JNI call was given a bad pointer or reference, or references leak."
    return Finding("jni_misuse", text, False, f"The crash is inside {calls[entry].name}.")


def _gpu_driver(crash: Crash) -> Finding | None:
    for call in calls_of(crash, Rules.default()):
        if is_driver(call.frame):
            text = "The crash is inside the GPU driver, though its caller may be at fault."
            evidence = f"Frame {call.position} is in {call.frame.module}."
            return Finding("gpu_driver", text, True, evidence)
        if call.is_accountable and call.is_located:
            break
    return None


def _system_only(crash: Crash) -> Finding | None:
    frames = blamed_frames(crash)
    calls = calls_of(crash, Rules.default())
    if not all(map(is_system, frames)) or not any(call.is_accountable for call in calls):
        return None
    modules = list(dict.fromkeys(frame.module for frame in frames if frame.module))
    text = "Every listed frame is in the OS's own libraries; none is the app's."
    evidence = f"The frames are in {', '.join(modules[:6])}{' and more' if modules[6:] else ''}."
    return Finding("system_only", text, True, evidence)


_RULES: list[Callable[[Crash], Finding | None]] = [
    _null_dereference,
    _illegal_instruction,
    _cpu_feature,
    _stack_overflow,
    _misaligned_access,
    _heap_error,
    _uncaught_exception,
    _swift_trap,
    _jni_misuse,
    _gpu_driver,
    _page_boundary,
    _system_only,
]
