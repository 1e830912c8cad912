"""What a report says about its fault, in the same terms for every platform."""

import re
from dataclasses import dataclass

from crashboard.upstream.findings.calls import default_calls
from ingest.crash import Crash, Frame, Instruction
from ingest.grouping.calls import after_handlers
from ingest.grouping.text.globs import Globs

#: No process maps its first page; an address a little higher is a field of a large object.
NULL_PAGE = 0x1000
NEAR_NULL = 0x10000
#: Android keeps a tag in a pointer's top byte.
UNTAGGED = (1 << 56) - 1
MAX_QUOTE = 200


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    text: str
    certain: bool
    evidence: str


def bad_address(crash: Crash) -> int | None:
    """Return the address of a memory fault. Other signals carry an address that means less."""
    if not crash.is_memory_fault or crash.fault_address is None or was_sent(crash):
        return None
    if is_misaligned(crash) or has_code(crash, "SEGV_MTEAERR", "GPFLT"):
        return None
    untagged = crash.fault_address & UNTAGGED
    return untagged if untagged >= NEAR_NULL else crash.fault_address


def was_sent(crash: Crash) -> bool:
    return crash.exception == "EXC_CRASH" or (crash.code or "").startswith("SI_")


def names_a_page(crash: Crash) -> bool:
    return crash.code == "1" or has_code(crash, "SEGV_MAPERR", "KERN_INVALID_ADDRESS", "code=1")


def is_misaligned(crash: Crash) -> bool:
    # lldb prints EXC_ARM_DA_ALIGN as its number.
    is_numbered = crash.exception == "EXC_BAD_ACCESS" and crash.code in ("257", "0x101")
    return is_numbered or has_code(crash, "BUS_ADRALN", "_ALIGN")


def has_code(crash: Crash, *codes: str) -> bool:
    return any(code in (crash.code or "") for code in codes)


def starts_in_objc_throw(crash: Crash) -> bool:
    """Recognise an exception's backtrace that has no names."""
    return [frame.module for frame in crash.frames[:2]] == ["CoreFoundation", "libobjc.A.dylib"]


def top_frame(crash: Crash) -> Frame | None:
    return crash.frames[0] if crash.frames and crash.starts_at_top else None


def current_instruction(crash: Crash) -> Instruction | None:
    return next((line for line in crash.instructions if line.is_current), None)


def top_names(crash: Crash) -> list[str]:
    """Return the names above the first frame that is specific to the crash.

    A handler is not such a frame, even if nobody knows its name.
    """
    calls = default_calls(crash)
    start = after_handlers(calls)
    names = []
    for index, call in enumerate(calls):
        if index >= start and call.name and call.is_accountable:
            break
        names.append(call.name or "")
    return names


def sign_of(crash: Crash, pattern: re.Pattern[str], functions: Globs) -> str | None:
    """Quote the message that matches, or else cite one of these functions on top of the stack."""
    if said := statement(crash, pattern):
        return quote(said)
    name = top_name_in(crash, functions)
    return f"The stack passes through {name}." if name else None


def top_name_in(crash: Crash, functions: Globs) -> str | None:
    return next((name for name in top_names(crash) if name in functions), None)


def statement(crash: Crash, pattern: re.Pattern[str]) -> str | None:
    texts = [*crash.causes, crash.message or "", crash.code or ""]
    return next((text for text in texts if pattern.search(text[:2_000])), None)


def quote(text: str) -> str:
    line = text.strip().partition("\n")[0]
    return f"The report says “{line[:MAX_QUOTE]}{'…' if line[MAX_QUOTE:] else ''}”."
