"""Demangling C++, Rust and Swift symbols, with a cache and a time budget."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

from symbols.binaries.demangle.process import Demangler

MAX_MANGLED_LENGTH = 8192
#: Android's linker prefixes its private copies of library functions: `__dl__ZN6soinfo4linkEv`.
LINKER_PREFIX = "__dl_"
#: `_Z4loadv`, `_RNvC6crashy4load`, `$s6Crashy4loadyyF`, `_TtC6Crashy5Model`
MANGLED = re.compile(r"_{1,4}[RTZ]|_?\$")
#: Some versions of the demangler keep it: `core::fmt::write::h0123456789abcdef`.
RUST_HASH = re.compile(r"::h[0-9a-f]{16}$")

_demangler = Demangler()
_seconds_left = ContextVar("seconds_left", default=math.inf)


class TimeBudgetError(Exception):
    """The names in a `time_budget` block took more than its time."""


def demangle(name: str) -> str:
    """Return the readable form of a symbol, or the symbol itself if it has none within limits."""
    if not name.startswith(("_", "$")) or len(name) > MAX_MANGLED_LENGTH:
        return name
    return _demangle(name)


@contextmanager
def time_budget(seconds: float) -> Iterator[None]:
    """Bound the CPU time of all names in the block, since a file may hold many runaway ones."""
    token = _seconds_left.set(seconds)
    try:
        yield
    finally:
        _seconds_left.reset(token)


@lru_cache(maxsize=4096)
def _demangle(name: str) -> str:
    prefix = LINKER_PREFIX if name.startswith(LINKER_PREFIX) else ""
    if not MANGLED.match(name, len(prefix)) or not name.isprintable():
        return name
    # Leaving the name mangled instead would be cached, for other files too.
    if _seconds_left.get() <= 0:
        raise TimeBudgetError
    readable, seconds = _demangler.ask(name.removeprefix(prefix))
    _seconds_left.set(_seconds_left.get() - seconds)
    return prefix + RUST_HASH.sub("", readable) if readable else name
