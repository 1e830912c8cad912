"""Finding the entry of owners.toml for a function, a file or a message. The first entry wins."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from crashboard.upstream.owner_rules import ENTRIES, KNOWN, Kind, OwnerRule, Symbols
from crashboard.upstream.owners.names import as_java
from ingest.grouping.text.globs import Globs


def _all(key: str) -> Iterable[str]:
    return chain.from_iterable(entry.get(key, ()) for entry in ENTRIES)


def _by_package_name() -> dict[str, OwnerRule]:
    """An entry's own name and its repository's count too, unless another entry lists them."""
    names: dict[str, OwnerRule] = {}
    for rule in KNOWN.values():
        names |= dict.fromkeys(rule.packages, rule)
    for rule in KNOWN.values():
        if rule.kind is not Kind.LIBRARY:
            continue
        name = rule.name.lower()
        names.setdefault(name, rule)
        repository = rule.tracker.url.rpartition("/")[2].lower() if rule.tracker else ""
        # "sentry-cocoa" names its project, and "sdk" or "runtime" does not.
        if repository.startswith(name.split()[0]):
            names.setdefault(repository, rule)
    return names


# Most names belong to no entry, and one look at all patterns together says so.
_ANY_SYMBOL = Symbols(_all("symbols"), _all("class_prefixes"))
_ANY_MODULE = Globs([*_all("modules"), *_all("shared_modules")])
_ANY_SOURCE = Globs(_all("sources"))
_ANY_PATH = Globs(_all("paths"))
_ANY_MESSAGE = Globs(_all("messages"))
_PACKAGES = _by_package_name()


@lru_cache(maxsize=8_192)
def by_symbol(name: str | None) -> OwnerRule | None:
    if not name:
        return None
    for spelling in dict.fromkeys([name, as_java(name)]):
        if spelling in _ANY_SYMBOL:
            return next(rule for rule in KNOWN.values() if spelling in rule.symbols)
    return None


@lru_cache(maxsize=4_096)
def by_module(module: str | None) -> OwnerRule | None:
    return first_with(module, KNOWN.values()) if module in _ANY_MODULE else None


@lru_cache(maxsize=4_096)
def by_path(path: str | None) -> OwnerRule | None:
    if path not in _ANY_PATH:
        return None
    return next(rule for rule in KNOWN.values() if path in rule.paths)


def by_source(file: str) -> OwnerRule | None:
    if file not in _ANY_SOURCE:
        return None
    return next(rule for rule in KNOWN.values() if file in rule.sources)


def by_message(message: str) -> OwnerRule | None:
    if message not in _ANY_MESSAGE:
        return None
    return next(rule for rule in KNOWN.values() if message in rule.messages)


def by_package(name: str | None) -> OwnerRule | None:
    return _PACKAGES.get(name.lower()) if name else None


def first_with(module: str | None, rules: Iterable[OwnerRule]) -> OwnerRule | None:
    return next((rule for rule in rules if module in rule.modules), None)
