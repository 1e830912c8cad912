"""Findings about the checks with which the CPU, the compiler and the OS protect a process."""

import re
from itertools import pairwise

from crashboard.upstream.findings.evidence import (
    Finding,
    current_instruction,
    quote,
    sign_of,
    statement,
    top_names,
)
from ingest.crash import Crash
from ingest.grouping.text.globs import Globs

# EXC_ARM_PAC_FAIL    Namespace PAC_EXCEPTION, Code 1
_FAILED_AUTHENTICATION = re.compile(
    r"EXC_ARM_PAC_FAIL|PAC_EXCEPTION|[Pp]ointer authentication trap"
)
# Apple says this of any bad address whose top bits are set.
_POSSIBLE_FAILURE = re.compile(r"possible pointer authentication failure", re.IGNORECASE)
# autiasp    retab    brk #0xc472
_AUTHENTICATES = re.compile(r"(?:aut[id]z?[ab]\w*|reta[ab]|bl?ra[ab]z?)\b|brk\s+#0xc47[0-3]\b")
# fdsan: attempted to close file descriptor 7, expected to be unowned, actually owned by FILE*
_FDSAN = re.compile(r"\bfdsan: ")
_FDSAN_FUNCTIONS = Globs(["fdsan_error"])
# stack corruption detected (-fstack-protector)    *** stack smashing detected ***
_SMASHED = re.compile(r"stack corruption detected|stack smashing detected|stack buffer overflow")
_CANARY_FUNCTIONS = Globs(["__stack_chk_fail*"])
# Pointer tag for 0x7a90ff8285 was truncated, see 'https://source.android.com/…
_TRUNCATED_TAG = re.compile(r"Pointer tag for \S+ was truncated")
_TAKE_A_POINTER = ("free", "realloc", "malloc_usable_size")


def pointer_authentication(crash: Crash) -> Finding | None:
    evidence = _failed_authentication(crash)
    is_certain = bool(evidence)
    if not evidence and (said := statement(crash, _POSSIBLE_FAILURE)):
        evidence = quote(said)
    if not evidence:
        return None
    text = (
        f"{'A' if is_certain else 'Probably a'} pointer failed authentication. As a rule it was "
        "overwritten, or read from freed memory: run with AddressSanitizer to find where."
    )
    return Finding("pointer_authentication", text, is_certain, evidence)


def _failed_authentication(crash: Crash) -> str | None:
    if said := statement(crash, _FAILED_AUTHENTICATION):
        return quote(said)
    if crash.termination and crash.termination.namespace == "PAC_EXCEPTION":
        return "The termination's namespace is PAC_EXCEPTION."
    # lldb prints EXC_ARM_PAC_FAIL as its number.
    if crash.exception == "EXC_BAD_ACCESS" and crash.code in ("261", "0x105"):
        return f"The fault's code is {crash.code}, EXC_ARM_PAC_FAIL."
    current = current_instruction(crash)
    if current and (crash.signal or crash.exception) and _AUTHENTICATES.match(current.text):
        return f"The crash is at “{current.text}”."
    return None


def guard_violation(crash: Crash) -> Finding | None:
    if crash.exception == "EXC_GUARD":
        text = (
            "The code misused a file descriptor, port or memory that the system guards. Most "
            "often it closed something twice, and the number had since gone to a new owner."
        )
        return Finding("guard_violation", text, True, "The exception is EXC_GUARD.")
    if evidence := sign_of(crash, _FDSAN, _FDSAN_FUNCTIONS):
        text = (
            "A file descriptor was closed by code that does not own it. Look for a double close, "
            "which may have happened earlier and on another thread."
        )
        return Finding("guard_violation", text, True, evidence)
    return None


def stack_smashing(crash: Crash) -> Finding | None:
    evidence = sign_of(crash, _SMASHED, _CANARY_FUNCTIONS)
    if not evidence:
        return None
    text = (
        "A write ran past a buffer on the stack, which its function noticed on returning. "
        "Check that function's local arrays, or run with AddressSanitizer to stop at the write."
    )
    return Finding("stack_smashing", text, True, evidence)


def refused_pointer(crash: Crash) -> Finding | None:
    """Android's allocator tags each pointer's top byte, and refuses one without the tag."""
    if said := statement(crash, _TRUNCATED_TAG):
        text = (
            "The allocator was given a pointer without its tag. Either malloc never returned it, "
            "or the code cut off its top byte, as by keeping it in a double or in fewer bits."
        )
        return Finding("heap_error", text, True, quote(said))
    names = top_names(crash)
    for callee, caller in pairwise(names):
        if callee == "abort" and caller in _TAKE_A_POINTER:
            text = (
                "Probably the allocator was given a pointer that it never returned, "
                "or one that has lost the tag in its top byte."
            )
            return Finding("heap_error", text, False, f"The abort came from {caller}.")
    return None
