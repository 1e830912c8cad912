"""A crash's calls under the built-in rules, which a dozen findings ask for in turn."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ingest.crash import Crash
from ingest.grouping import Rules
from ingest.grouping.calls import Call, calls_of

_remembered = ContextVar[tuple[Crash, list[Call]] | None]("remembered", default=None)


@contextmanager
def remembering_calls(crash: Crash) -> Iterator[None]:
    """Work them out once. The crash must not change meanwhile."""
    token = _remembered.set((crash, default_calls(crash)))
    try:
        yield
    finally:
        _remembered.reset(token)


def default_calls(crash: Crash) -> list[Call]:
    remembered = _remembered.get()
    if remembered and remembered[0] is crash:
        return remembered[1]
    return calls_of(crash, Rules.default())
