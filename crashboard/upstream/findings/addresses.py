"""Findings from the address of a memory fault."""

from crashboard.upstream.findings.evidence import (
    NEAR_NULL,
    NULL_PAGE,
    Finding,
    bad_address,
    is_misaligned,
    names_a_page,
    top_frame,
)
from ingest.crash import Crash

#: Above the 48 bits of an address, and below the byte that may hold a tag.
_UNUSED_BITS = 0xFF << 48


def null_dereference(crash: Crash) -> Finding | None:
    address = bad_address(crash)
    if address is None or address >= NEAR_NULL:
        return None
    if _is_jump_to(address, crash):
        text = "A null function pointer was called."
    elif address == 0:
        text = "A null pointer was dereferenced."
    elif address < NULL_PAGE:
        text = f"A null pointer was dereferenced, at offset {address:#x}."
    else:
        text = "Probably a null pointer was dereferenced, with a large offset."
    # x86 also reports address 0 for a general protection fault, which has many causes.
    is_exact = address > 0 or not (crash.arch or "").startswith("x86") or names_a_page(crash)
    evidence = f"The fault address is {address:#x}."
    return Finding("null_dereference", text, address < NULL_PAGE and is_exact, evidence)


def _is_jump_to(address: int, crash: Crash) -> bool:
    """Whether the fault was in fetching an instruction. With no stack, the registers show it."""
    if address in [crash.registers.get(name) for name in ("pc", "rip", "eip")]:
        return True
    top = top_frame(crash)
    return bool(top and top.address == address and not top.function and not top.module)


def misaligned_access(crash: Crash) -> Finding | None:
    if not is_misaligned(crash):
        return None
    where = "" if crash.fault_address is None else f", at {crash.fault_address:#x}"
    evidence = f"The fault's code is {crash.code}{where}."
    return Finding("misaligned_access", "An address was not properly aligned.", True, evidence)


def page_boundary(crash: Crash) -> Finding | None:
    address = bad_address(crash)
    if address is None or address < NEAR_NULL or address % 0x1000:
        return None
    if address & _UNUSED_BITS:  # No buffer lies there: the pointer is garbage.
        return None
    size = "4 KB" if address % 0x4000 else "16 KB"
    text = "Probably a read or write ran off the end of a buffer, into the next page."
    evidence = f"The fault address {address:#x} is exactly on a {size} page boundary."
    return Finding("page_boundary", text, False, evidence)
