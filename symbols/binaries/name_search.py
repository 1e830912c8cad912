"""Finding an index's symbols by the words in them. It reads every name, so it is for rare use."""

import re
from bisect import bisect_right
from collections.abc import Iterator

#: How far before its own name a function's namespaces and classes may begin.
MAX_SCOPE_LENGTH = 512
#: `_ZNK4acme7Session3runEv` is `acme::Session::run() const`.
NESTED_NAME = b"_ZN"
NO_ARGUMENTS = b"Ev"


def in_function_table(names: memoryview, name_ends: memoryview, word: str) -> Iterator[str]:
    """Yield the names and aliases of each function that has this word in one of them."""
    previous = None
    for found in re.finditer(re.escape(word.encode()), names):
        position = bisect_right(name_ends, found.start())
        if position != previous:
            aliases = names[name_ends[position - 1] : name_ends[position]]
            yield from str(aliases, "utf-8").split("\0")
        previous = position


def in_line_table(table: memoryview, word: str) -> Iterator[str]:
    """Yield the C++ and Rust functions of this unqualified name, also those that are only inlined.

    The table's strings have no terminator, so each symbol is cut after the name and ended anew.
    """
    for found in re.finditer(re.escape(f"{len(word)}{word}".encode()), table):
        before = bytes(table[max(0, found.start() - MAX_SCOPE_LENGTH) : found.end()])
        _, marker, name = before.rpartition(NESTED_NAME)
        if marker:
            yield (marker + name + NO_ARGUMENTS).decode(errors="replace")
