"""The short name of an error, which is the same for every occurrence."""

import re

#: For the headlines that are sentences. The names are those of the sanitizer's own summary.
BY_PHRASE = {
    "attempting double-free": "double-free",
    "attempting free on address": "bad-free",
    "attempting to call malloc_usable_size": "bad-malloc_usable_size",
    "requested allocation size": "allocation-size-too-big",
    "out of memory": "out-of-memory",
    "calloc parameters overflow": "calloc-overflow",
    "invalid allocation alignment": "invalid-allocation-alignment",
    "specified RSS limit exceeded": "rss-limit-exceeded",
}
#: UBSan names no check unless it is asked to. The first phrase that fits is taken.
UBSAN_CHECKS = {
    "misaligned address": "misaligned-pointer-use",
    "unsigned integer overflow": "unsigned-integer-overflow",
    "signed integer overflow": "signed-integer-overflow",
    "negation of": "signed-integer-overflow",
    "division by zero": "divide-by-zero",
    "shift exponent": "invalid-shift-exponent",
    "left shift of": "invalid-shift-base",
    "out of bounds for type": "out-of-bounds-index",
    "offset to null pointer": "nullptr-with-offset",
    "applying non-zero offset": "nullptr-with-offset",
    "null pointer passed as argument": "invalid-null-argument",
    "null pointer returned from": "invalid-null-return",
    "null pointer of type": "null-pointer-use",
    "outside the range of representable values": "float-cast-overflow",
    "not a valid value for type": "invalid-value-load",
    "implicit conversion from": "implicit-conversion",
    "does not point to an object of type": "dynamic-type-mismatch",
    "through pointer to incorrect function type": "function-type-mismatch",
    "with insufficient space": "insufficient-object-size",
    "overflowed to": "pointer-overflow",
    "without returning a value": "missing-return",
    "unreachable program point": "unreachable-call",
}
UNDEFINED_BEHAVIOR = "undefined-behavior"
# heap-use-after-free on address 0x30     data race (pid=7)     negative-size-param: (size=-1)
DETAILS = re.compile(r" (?:on|at|in) (?:address|unknown|vptr|0x|thread)| ?[(:]| 0x|\s\d")
MAX_ERROR = 60


def error_in_headline(description: str) -> str:
    for phrase, error in BY_PHRASE.items():
        if phrase in description:
            return error
    first_word = description.split()[0].rstrip(":;")
    if "-" in first_word or (first_word.isupper() and first_word != "CHECK"):
        return first_word[:MAX_ERROR]
    return DETAILS.split(description[:MAX_ERROR], maxsplit=1)[0].strip(" '")


def error_of_ubsan(description: str) -> str:
    for phrase, check in UBSAN_CHECKS.items():
        if phrase in description:
            return check
    return UNDEFINED_BEHAVIOR
