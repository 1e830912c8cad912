"""Comparing the fields of two reports."""

from collections.abc import Iterable

from ingest.crash import Crash


def differ(first: Crash, second: Crash, fields: Iterable[str]) -> bool:
    """Tell whether both reports state one of these fields, and disagree on it."""
    for name in fields:
        ours, theirs = getattr(first, name), getattr(second, name)
        if ours is not None and theirs is not None and ours != theirs:
            return True
    return False
