"""The parts of a qualified name: its namespaces, its class and the function's own name."""

import re
from functools import lru_cache

from ingest.grouping.text.function_names import CLOSURE

# acme::Session::run    Session.run(with:)    -[ACMSession runWith:]
_SEPARATOR = re.compile(r"::|[. ]")


@lru_cache(maxsize=8_192)
def parts_of(name: str) -> tuple[str, ...]:
    """Split a short name. A closure counts as the function that defines it."""
    parts = tuple(part for part in _SEPARATOR.split(name) if part and part != CLOSURE)
    return parts or (name,)


def unqualified(name: str) -> str:
    return parts_of(name)[-1]
