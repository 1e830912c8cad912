"""Scopes for the inlined calls that GCC names without one.

GCC gives no mangled name to a function that only its own file can call. Every lambda is then a
plain `operator()`, and the standard library's templates lose their `std::` when they take one.
"""

import re
from collections.abc import Sequence

from ingest.crash import Frame, InlinedCall
from ingest.grouping.text.function_names import CLOSURE, MAX_INPUT, short_name

STANDARD_HEADERS = "/include/c++/"
CALL_OPERATOR = "operator()"
# The end of a scope, in "shop::pay()::<lambda()>" and "shop::pay()::'lambda0'()"
_LAMBDA = re.compile(r"::(?:<lambda\(|'lambda\d*'|\{lambda\()")


def inlined_functions(frame: Frame) -> list[str | None]:
    """Return the functions that a frame inlines, with None for a lambda that cannot be placed."""
    if not frame.inlined:
        return []
    named = [call for call in frame.inlined if call.function]
    callers = [*map(_with_namespace, named), frame.function or ""]
    functions: list[str | None] = []
    for index, function in enumerate(callers[:-1]):
        if short_name(function) == CALL_OPERATOR:
            functions.append(_lambda_name(callers[index + 1 :]))
        else:
            functions.append(function)
    return functions


def _with_namespace(call: InlinedCall) -> str:
    function = call.function or ""
    if STANDARD_HEADERS in (call.file or "") and "::" not in short_name(function):
        return f"std::{function}"
    return function


def _lambda_name(callers: Sequence[str]) -> str | None:
    """A template that calls a lambda has its type as an argument. Any other caller defines it."""
    for caller in callers:
        if scope := _scope_of_lambda(caller[:MAX_INPUT]):
            return f"{scope}::{CLOSURE}"
        name = short_name(caller)
        if name and name != CALL_OPERATOR and not name.startswith(("std::", "__gnu_cxx::")):
            return f"{name}::{CLOSURE}"
    return None


def _scope_of_lambda(function: str) -> str | None:
    """Read back from the first lambda in a name to the start of that template argument."""
    found = _LAMBDA.search(function)
    if not found:
        return None
    depth, start = 0, found.start()
    while start:
        character = function[start - 1]
        if depth == 0 and character in "<(,":
            break
        if character in ">)":
            depth += 1
        elif character in "<(":
            depth -= 1
        start -= 1
    return function[start : found.start()].strip()
