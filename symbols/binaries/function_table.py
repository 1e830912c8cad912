"""From a file's symbols and function starts to a table of functions that do not overlap."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from symbols.binaries.contents import Contents, Span, Symbol


class Function(NamedTuple):
    start: int
    end: int
    #: Its mangled names, the best first. A stripped function has none.
    names: tuple[str, ...]
    #: The file states its size. Otherwise it was taken to end where the next one starts.
    is_sized: bool = False
    is_arm_mode: bool = False


def build_function_table(contents: Contents, arch: str) -> Iterator[Function]:
    """Yield the functions in the file's code, in order of address."""
    address = attrgetter("address")
    symbols = sorted(contents.symbols, key=address)
    for span in sorted(contents.spans, key=address):
        first = bisect_left(symbols, span.address, key=address)
        last = bisect_left(symbols, span.address + span.size, key=address)
        for function in _in_span(symbols[first:last], span, contents.is_complete):
            # One entry of ARM's unwind table may cover several functions.
            if function.names or arch != "arm":
                yield function


def _in_span(symbols: list[Symbol], span: Span, is_complete: bool) -> Iterator[Function]:
    limit = span.address + span.size
    starts = sorted({symbol.address for symbol in symbols})
    groups = groupby(symbols, key=attrgetter("address"))
    covered = 0
    for (start, group), following in zip(groups, [*starts[1:], limit], strict=False):
        if start < covered:  # a label inside a function
            continue
        aliases = sorted(group, key=_preference)
        names = tuple(dict.fromkeys(alias.name for alias in aliases if alias.name))
        size = max(alias.size for alias in aliases if alias.name or not names)
        unwind_size = max(alias.size for alias in aliases)
        if names and size:
            end = min(start + size, limit)
        elif unwind_size:
            end = min(start + unwind_size, following)
        elif is_complete or not names:
            end = following
        else:  # what follows its entry may be a stripped neighbour
            end = start + 1
        covered = end
        yield Function(start, end, names, bool(names and size), aliases[0].is_arm_mode)


class _Preference(NamedTuple):
    """Sorts the names of one address, best first, so that `free` comes before `__libc_free`."""

    lacks_name: bool
    lacks_size: bool
    is_local: bool
    leading_underscores: int
    name: str


def _preference(symbol: Symbol) -> _Preference:
    underscores = len(symbol.name) - len(symbol.name.lstrip("_"))
    return _Preference(not symbol.name, not symbol.size, symbol.is_local, underscores, symbol.name)
