"""Findings about libraries that assume 4 KB pages, on an Android device that has 16 KB."""

import re

from crashboard.upstream.findings.evidence import (
    NEAR_NULL,
    Finding,
    bad_address,
    has_code,
    quote,
    statement,
)
from ingest.crash import Crash

SMALL_PAGE = 0x1000

# "libink.so" program alignment (4096) cannot be smaller than system page size (16384)
# <jemalloc>: Unsupported system page size
_REFUSED = re.compile(
    r"smaller than system page size|Unsupported system page size|not 16 ?KB[ -]aligned"
)
_LOADING = ("JNI_OnLoad", "call_constructors", "dlopen", "LoadNativeLibrary")
_ADVICE = (
    "Update or rebuild it with NDK r28 or later, or link it with -Wl,-z,max-page-size=16384, "
    "and check that it takes the page size from getpagesize()."
)


def page_size(crash: Crash) -> Finding | None:
    if said := statement(crash, _REFUSED):
        text = f"A library was built for smaller memory pages than the device has. {_ADVICE}"
        return Finding("page_size", text, True, quote(said))
    if evidence := _misplaced_protection(crash):
        text = f"Probably a library was built for 4 KB memory pages. {_ADVICE}"
        return Finding("page_size", text, False, evidence)
    return None


def _misplaced_protection(crash: Crash) -> str | None:
    """Such a library's code and data share a page, and one of them gets the other's rights."""
    address = bad_address(crash)
    # A buffer that runs into a guard page faults right at its start.
    if not (address and address >= NEAR_NULL and address % SMALL_PAGE):
        return None
    is_test_image = "16k" in (crash.device or "") and crash.emulator
    if not has_code(crash, "SEGV_ACCERR") or not (is_test_image or crash.page_size == 0x4000):
        return None
    if is_test_image:
        return "Access to mapped memory was denied, on the emulator with 16 KB pages."
    if _is_loading_a_library(crash):
        return "Access to mapped memory was denied as a library loaded, with 16 KB pages."
    if address in (crash.registers.get("pc"), crash.registers.get("rip")):
        return "Code was not allowed to run, on a device with 16 KB pages."
    return None


def _is_loading_a_library(crash: Crash) -> bool:
    return any(name in (frame.function or "") for frame in crash.frames for name in _LOADING)
