"""The projects that own code, as owners.toml lists them."""

import tomllib
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from string import ascii_uppercase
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


@dataclass(frozen=True, slots=True)
class OwnerRule:
    """A project, the code that it owns and its tracker: an entry of owners.toml, or a user's."""

    name: str
    symbols: Globs = NOTHING
    modules: Globs = NOTHING
    tracker: Tracker | None = None
    kind: Kind = Kind.LIBRARY
    platform: Platform | None = None
    vendors: tuple[str, ...] = ()
    advice: str = ""


def _load(entry: dict[str, Any]) -> OwnerRule:
    classes = []
    for prefix in entry.get("class_prefixes", ()):
        classes += [f"{prefix}{letter}*" for letter in ascii_uppercase]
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
        symbols=Globs([*entry.get("symbols", ()), *classes]),
        modules=Globs(entry.get("modules", ())),
        tracker=tracker,
        kind=Kind(entry.get("kind", Kind.LIBRARY)),
        platform=Platform(entry["platform"]) if "platform" in entry else None,
        vendors=tuple(entry.get("vendors", ())),
        advice=entry.get("advice", ""),
    )


_DATA = tomllib.loads(Path(__file__).with_name("owners.toml").read_text(encoding="utf-8"))
KNOWN = {library.name: library for library in map(_load, _DATA["owner"])}
