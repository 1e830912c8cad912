"""Findings about the stack as memory."""

import re

from crashboard.upstream.findings.calls import default_calls
from crashboard.upstream.findings.evidence import NEAR_NULL, Finding, bad_address, quote, statement
from ingest.crash import Crash
from ingest.grouping.recursion import find_cycle
from ingest.grouping.rules import Fault

#: A fault this near the stack pointer is in the stack's guard page.
STACK_REACH = 0x1000
# stack pointer is not in a rw map; likely due to stack overflow.     Thread stack size exceeded
_OVERFLOW = re.compile(r"stack overflow|stack size exceeded", re.IGNORECASE)


def stack_overflow(crash: Crash) -> Finding | None:
    if said := statement(crash, _OVERFLOW):
        # A tombstone's own diagnosis is hedged too: "likely due to stack overflow".
        certain = "likely" not in said
        text = "The stack overflowed." if certain else "Probably the stack overflowed."
        return Finding("stack_overflow", text, certain, quote(said))
    if crash.signal not in (None, "SIGSEGV", "SIGBUS"):
        return None
    calls = default_calls(crash)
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
