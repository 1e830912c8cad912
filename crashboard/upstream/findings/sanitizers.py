"""Findings from the errors that sanitizers name."""

import re

from crashboard.upstream.findings.evidence import Finding, quote, statement
from ingest.crash import Crash

_FREED = "Memory was used after it had been freed."
_MISFREED = "Memory was freed in a way that does not match its allocation."
_NO_MEMORY = ("out_of_memory", "Memory could not be allocated.")
_RACE = ("data_race", "Two threads used the same memory at once, and at least one changed it.")
#: By the name of an error, or of HWASan's cause: the finding's kind and text.
_ERRORS = {
    "heap-use-after-free": ("heap_error", _FREED),
    "use-after-free": ("heap_error", _FREED),
    "heap-buffer-overflow": ("heap_error", "A read or write went outside a block on the heap."),
    "allocation-tail-overwritten": ("heap_error", "A write went past a block on the heap."),
    "container-overflow": ("heap_error", "A container was used beyond its size."),
    "double-free": ("heap_error", "Memory was freed twice."),
    "bad-free": ("heap_error", "A pointer was freed that no allocator had returned."),
    "invalid-free": ("heap_error", "A pointer was freed twice, or had never been allocated."),
    "alloc-dealloc-mismatch": ("heap_error", _MISFREED),
    "new-delete-type-mismatch": ("heap_error", _MISFREED),
    "tag-mismatch": ("heap_error", "A pointer was used outside its block, or after it was freed."),
    "stack-buffer-overflow": ("memory_error", "A read or write went past a local variable."),
    "stack-buffer-underflow": ("memory_error", "A read or write went before a local variable."),
    "dynamic-stack-buffer-overflow": ("memory_error", "A read or write went past a local array."),
    "stack-use-after-return": ("memory_error", "A variable was used after its function returned."),
    "stack-use-after-scope": ("memory_error", "A variable was used after its scope had ended."),
    "stack tag-mismatch": ("memory_error", "A local variable was overrun, or used after its end."),
    "global-buffer-overflow": ("memory_error", "A read or write went outside a global variable."),
    "global-overflow": ("memory_error", "A read or write went outside a global variable."),
    "use-after-poison": ("memory_error", "Memory was used that its owner had marked as unusable."),
    "unknown-crash": ("memory_error", "A read or write was partly or wholly out of bounds."),
    "param-overlap": ("memory_error", "The source and the target of a copy overlap."),
    "negative-size-param": ("memory_error", "A memory function was given a negative size."),
    "use-of-uninitialized-value": ("memory_error", "A value was used before it was initialised."),
    "allocation-size-too-big": _NO_MEMORY,
    "calloc-overflow": _NO_MEMORY,
    "out-of-memory": _NO_MEMORY,
    "stack-overflow": ("stack_overflow", "The stack overflowed."),
    "data race": _RACE,
    "Swift access race": _RACE,
    "null-pointer-use": ("null_dereference", "A null pointer was dereferenced."),
    "misaligned-pointer-use": ("misaligned_access", "An address was not properly aligned."),
}
#: lldb's and Xcode's words for a stop at a sanitizer's report, where only the stop was pasted.
_STOP_REASONS = {
    "Use of deallocated memory": "heap-use-after-free",
    "Heap buffer overflow": "heap-buffer-overflow",
    "Deallocation of freed memory": "double-free",
    "Deallocation of non-allocated memory": "bad-free",
    "Stack buffer overflow": "stack-buffer-overflow",
    "Global buffer overflow": "global-buffer-overflow",
    "Use of stack memory after return": "stack-use-after-return",
    "Use of out-of-scope stack memory": "stack-use-after-scope",
    "Data race detected": "data race",
    "Swift access race detected": "Swift access race",
}
# pen.cpp:17:3: runtime error: ...     ubsan: add-overflow       the second is Android's
_UBSAN = re.compile(r"\d: runtime error: |^ubsan: |UndefinedBehaviorSanitizer: undefined-")


def named_error(crash: Crash) -> Finding | None:
    error = crash.sanitizer_error or _STOP_REASONS.get(crash.message or "")
    said = crash.message or ""
    if error == "tag-mismatch":  # HWASan lists its causes, the likeliest first.
        error = next((cause for cause in crash.causes if cause in _ERRORS), error)
    if error and error.startswith("race"):  # "race on NSMutableArray"
        error = "data race"
    if error and error.endswith("-param-overlap"):  # "memcpy-param-overlap"
        error = "param-overlap"
    if error in _ERRORS:
        kind, text = _ERRORS[error]
        return Finding(kind, text, True, quote(said))
    if ubsan := statement(crash, _UBSAN):
        text = "The code did something whose result the language leaves undefined."
        return Finding("undefined_behavior", text, True, quote(ubsan))
    return None
