"""The projects that own code, as owners.toml lists them."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from crashboard.upstream import trackers
from crashboard.upstream.trackers import Tracker
from ingest.crash import Platform
from ingest.grouping.text.globs import NOTHING, Globs


class Kind(StrEnum):
    LIBRARY = "library"
    APP = "app"
    SYSTEM = "system"
    DRIVER = "driver"
    EMULATOR = "emulator"
    #: Code that no list knows, and that nothing shows to be the app's.
    UNIDENTIFIED = "unidentified"


#: Their reports go to the project's own tracker.
IN_HOUSE = (Kind.APP, Kind.UNIDENTIFIED)


class Symbols:
    """Patterns for functions. Most are plain prefixes, which need no regular expression."""

    def __init__(self, patterns: Iterable[str], class_prefixes: Iterable[str] = ()) -> None:
        prefixes, others = [], []
        for pattern in _with_class_methods(patterns):
            if pattern.endswith("*") and pattern.count("*") == 1:
                prefixes.append(pattern.removesuffix("*"))
            else:
                others.append(pattern)
        self._prefixes = tuple(prefixes)
        self._others = Globs(others)
        # SkPath::reset    -[RCTView layout]
        classes = "|".join(map(re.escape, class_prefixes))
        self._classes = re.compile(rf"(?:[-+]\[)?(?:{classes})[A-Z]") if classes else None

    def __contains__(self, name: object) -> bool:
        if not isinstance(name, str):
            return False
        is_in_a_class = bool(self._classes and self._classes.match(name))
        return is_in_a_class or name.startswith(self._prefixes) or name in self._others


def _with_class_methods(patterns: Iterable[str]) -> Iterator[str]:
    for pattern in patterns:
        yield pattern
        if pattern.startswith("-["):
            yield "+" + pattern.removeprefix("-")


@dataclass(frozen=True, slots=True)
class OwnerRule:
    """A project, the code that it owns and its tracker: an entry of owners.toml, or a user's."""

    name: str
    symbols: Symbols | Globs = NOTHING
    modules: Globs = NOTHING
    tracker: Tracker | None = None
    kind: Kind = Kind.LIBRARY
    platform: Platform | None = None
    vendors: tuple[str, ...] = ()
    advice: str = ""
    #: Those of its files that also hold the app's code, and how that code's functions are named.
    shared_modules: Globs = NOTHING
    app_functions: re.Pattern[str] | None = None
    #: Its names in package managers, in lower case.
    packages: frozenset[str] = frozenset()
    sources: Globs = NOTHING
    paths: Globs = NOTHING
    messages: Globs = NOTHING


def _load(entry: dict[str, Any]) -> OwnerRule:
    tracker = None
    if data := entry.get("tracker"):
        converted = {
            "kind": trackers.Kind(data["kind"]),
            "extra_fields": tuple(data.get("extra_fields", {}).items()),
            "checklist": tuple(data.get("checklist", ())),
        }
        tracker = Tracker(**data | converted)
    return OwnerRule(
        name=entry["name"],
        symbols=Symbols(entry.get("symbols", ()), entry.get("class_prefixes", ())),
        modules=Globs([*entry.get("modules", ()), *entry.get("shared_modules", ())]),
        tracker=tracker,
        kind=Kind(entry.get("kind", Kind.LIBRARY)),
        platform=Platform(entry["platform"]) if "platform" in entry else None,
        vendors=tuple(entry.get("vendors", ())),
        advice=entry.get("advice", ""),
        shared_modules=Globs(entry.get("shared_modules", ())),
        app_functions=re.compile(entry["app_functions"]) if "app_functions" in entry else None,
        packages=frozenset(name.lower() for name in entry.get("packages", ())),
        sources=Globs(entry.get("sources", ())),
        paths=Globs(entry.get("paths", ())),
        messages=Globs(entry.get("messages", ())),
    )


ENTRIES = tomllib.loads(Path(__file__).with_name("owners.toml").read_text("utf-8"))["owner"]
KNOWN = {library.name: library for library in map(_load, ENTRIES)}
