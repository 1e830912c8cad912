"""Findings about instructions that the CPU refused."""

import re

from crashboard.upstream.findings.evidence import (
    Finding,
    current_instruction,
    statement,
    top_frame,
    was_sent,
)
from crashboard.upstream.findings.runtimes import swift_trap
from ingest.crash import Crash
from ingest.grouping import short_name

# kai_matmul_f32_sme2_mopa    gemm__neondot
_FEATURE_IN_NAME = re.compile(
    r"(?:^|_)(?:neon)?(?P<feature>sme2?|sve2?|i8mm|dotprod|bf16|avx2|avx512|amx)(?:_|$)"
)
# udf #0    brk #0x1    ud2
_TRAP_INSTRUCTION = re.compile(r"(?:udf|brk|ud[012]|trap)\b")
# BUG IN CLIENT OF LIBDISPATCH: ...       Apple's libraries say this and trap, on x86 with ud2
_DELIBERATE = re.compile(r"BUG IN (?:CLIENT OF )?LIB|API MISUSE|Crashing on exception")


def is_illegal_instruction(crash: Crash) -> bool:
    """Whether the CPU refused an instruction, other than a trap that the compiler put there."""
    if crash.signal != "SIGILL" and crash.exception != "EXC_BAD_INSTRUCTION":
        return False
    current = current_instruction(crash)
    is_trap = current and _TRAP_INSTRUCTION.match(current.text)
    return not (is_trap or statement(crash, _DELIBERATE) or was_sent(crash) or swift_trap(crash))


def illegal_instruction(crash: Crash) -> Finding | None:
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


def cpu_feature(crash: Crash) -> Finding | None:
    top = top_frame(crash) if is_illegal_instruction(crash) else None
    if not top:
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
