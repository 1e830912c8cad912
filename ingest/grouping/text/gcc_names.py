"""Scopes for the inlined calls that GCC names without one.

GCC gives no mangled name to a function that only its own file can call. Every lambda is then a
plain `operator()`, and the standard library's templates lose their `std::` when they take one.
"""

import re

from ingest.crash import Frame
from ingest.grouping.text.function_names import CLOSURE, MAX_INPUT, short_name

# sysroot/usr/include/c++/v1/vector     /rustc/1159e78c/library/core/src/option.rs
_STANDARD_SOURCE = re.compile(r"/include/c\+\+/|/libc\+\+/include/|^/rustc/\w+/library/")
CALL_OPERATOR = "operator()"
# The end of a scope, in "shop::pay()::<lambda()>" and "shop::pay()::'lambda0'()"
_LAMBDA = re.compile(r"::(?:<lambda\(|'lambda\d*'|\{lambda\()")


def inlined_functions(frame: Frame) -> list[str | None]:
    """Return the functions that a frame inlines, with None for a lambda that cannot be placed."""
    if not frame.inlined:
        return []
    functions: list[str | None] = []
    scope = _scope_of_callee(frame.function or "")
    for call in reversed(frame.inlined):
        if not call.function:
            continue
        function = with_namespace(call.function, call.file)
        if short_name(function) == CALL_OPERATOR:
            functions.append(f"{scope}::{CLOSURE}" if scope else None)
        else:
            functions.append(function)
        scope = _scope_of_callee(function) or scope
    return functions[::-1]


def with_namespace(function: str, file: str | None) -> str:
    """Qualify a bare name such as `push_back`, if its source is the standard library's."""
    if file and "::" not in short_name(function) and _STANDARD_SOURCE.search(file):
        return f"std::{function}"
    return function


def _scope_of_callee(caller: str) -> str | None:
    """Return where a lambda that this function calls was defined, if the function's name tells.

    A template has the lambda's type as an argument. Any other caller defines the lambda itself.
    """
    if scope := _scope_of_lambda(caller[:MAX_INPUT]):
        return scope
    name = short_name(caller)
    if name == CALL_OPERATOR or name.startswith(("std::", "__gnu_cxx::")):
        return None
    return name


def _scope_of_lambda(function: str) -> str | None:
    """Read back from the first lambda in a name to the start of that template argument."""
    found = _LAMBDA.search(function) if "lambda" in function else None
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
