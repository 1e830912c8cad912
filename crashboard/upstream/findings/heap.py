"""Findings from allocators and heap checkers."""

import re

from crashboard.upstream.findings.evidence import Finding, quote, statement, top_names
from ingest.crash import Crash

# Cause: [GWP-ASan]: Use After Free on a 32-byte allocation    Scudo ERROR: corrupted chunk header
_HEAP_CHECKERS = {
    "GWP-ASan": re.compile(r"\[GWP-ASan\]"),
    "MTE": re.compile(r"\[MTE\]|SEGV_MTE[AS]ERR|EXC_ARM_MTE"),
    "Scudo": re.compile(r"Scudo ERROR"),
    "The allocator": re.compile(
        r"pointer being (?:freed|realloc'd) was not allocated|double free|[Hh]eap corruption"
        r"|Incorrect checksum for freed object|CLIENT OF LIBMALLOC|fatal allocator error"
        r"|^(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): "
    ),
}
_ALLOCATOR_ERRORS = ("scudo::report", "malloc_report", "malloc_zone_error", "malloc_printerr")
_OUT_OF_MEMORY = re.compile(
    r"out of memory|map failure|exceeds maximum supported size|memory allocation of \d+ bytes fail",
    re.I,
)


def heap_error(crash: Crash) -> Finding | None:
    if said := statement(crash, _OUT_OF_MEMORY):
        return Finding("out_of_memory", "Memory could not be allocated.", True, quote(said))
    for checker, pattern in _HEAP_CHECKERS.items():
        if said := statement(crash, pattern):
            text = f"{checker} reported a heap error, which may have begun far from this stack."
            return Finding("heap_error", text, True, quote(said))
    for name in top_names(crash):
        if name.startswith(_ALLOCATOR_ERRORS):
            text = "Probably the allocator found the heap damaged, or was given a bad pointer."
            return Finding("heap_error", text, False, f"The abort came from {name}.")
    return None
