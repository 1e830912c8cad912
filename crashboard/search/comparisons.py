"""Reading `>=2.0`, and ranges such as `>=2.0 <3`."""

import operator
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from crashboard.search.context import SearchError
from crashboard.search.terms import Term

_KEYS = {"release", "first_release", "app_version", "os_version", "first_on"}
_OPERATORS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
# ">=2.0 " and "<3 beta" in ">=2.0 <3 beta"
_COMPARISON = re.compile(r"(?P<sign>[<>]=?)(?P<bound>[^<>]*)")


class Comparison(NamedTuple):
    #: Takes a value and the bound, in whatever form orders them.
    holds: Callable[[Any, Any], bool]
    bound: str


def is_range(value: str) -> bool:
    return value.startswith(("<", ">"))


def read(value: str) -> list[Comparison]:
    """Return the comparisons of a range, which must all hold."""
    found = []
    for match in _COMPARISON.finditer(value):
        sign, bound = match["sign"], match["bound"].strip()
        if not bound:
            raise SearchError(f"{sign} needs a version right after it, as in {sign}2.0.")
        found.append(Comparison(_OPERATORS[sign], bound))
    return found


def as_one_range(alternatives: Iterable[Term]) -> list[Term]:
    """Join the comparisons among one filter's terms, since ">=2.0" or "<3" would be anything."""
    ranges, others = [], []
    for term in alternatives:
        if term.key in _KEYS and is_range(term.value):
            ranges.append(term)
        else:
            others.append(term)
    if not ranges:
        return others
    return [*others, ranges[0]._replace(value=" ".join(term.value for term in ranges))]
