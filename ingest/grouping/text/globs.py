"""Patterns in which `*` is any text and every other character is itself."""

import fnmatch
import re
from collections.abc import Iterable


class Globs:
    """A set of patterns. `fnmatch` compiles each `*` to an atomic group, so none backtracks."""

    def __init__(self, patterns: Iterable[str]) -> None:
        patterns = list(patterns)
        self._exact = {pattern for pattern in patterns if "*" not in pattern}
        wild = [_translate(pattern) for pattern in patterns if "*" in pattern]
        self._wild = re.compile("|".join(wild)) if wild else None

    def __contains__(self, text: str | None) -> bool:
        if not text:
            return False
        return text in self._exact or bool(self._wild and self._wild.match(text))


def _translate(pattern: str) -> str:
    # Objective-C names are full of brackets, which `fnmatch` would read as character classes.
    return fnmatch.translate(pattern.replace("[", "[[]").replace("?", "[?]"))


NOTHING = Globs(())


def longest_piece(pattern: str) -> str:
    """Return a pattern's longest text between stars, which every name that it matches holds."""
    return max(pattern.split("*"), key=len)
