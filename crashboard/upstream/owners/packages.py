"""Naming a third party by the folder that a package manager put its sources in."""

import re
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from crashboard.upstream import trackers
from crashboard.upstream.owner_rules import OwnerRule
from crashboard.upstream.owners import listed
from crashboard.upstream.owners.names import MAX_PATH
from crashboard.upstream.trackers import Tracker

_DATA = tomllib.loads(Path(__file__).with_name("packages.toml").read_text(encoding="utf-8"))
_FRAMEWORKS = frozenset(_DATA["frameworks"])


@dataclass(frozen=True, slots=True)
class Folder:
    pattern: re.Pattern[str]
    what: str
    link: str


@dataclass(frozen=True, slots=True)
class Package:
    name: str
    what: str
    tracker: Tracker | None

    @property
    def is_framework(self) -> bool:
        return self.name in _FRAMEWORKS


_FOLDERS = [
    Folder(re.compile(f"/{entry['pattern']}", re.ASCII), entry["what"], entry.get("link", ""))
    for entry in _DATA["folder"]
]


@lru_cache(maxsize=4_096)
def package_of(file: str) -> Package | None:
    path = _normalised(file)
    found = []
    for folder in _FOLDERS:
        found += [(match, folder) for match in _matches(folder, path)]
    if not found:
        return None
    match, folder = max(found, key=lambda pair: pair[0].start())
    return Package(_unescaped(match["name"]), folder.what, _tracker(match, folder))


@lru_cache(maxsize=4_096)
def owner_of_source(file: str) -> OwnerRule | None:
    """Return the listed owner of a source file, or else one that is made for its package."""
    package = package_of(file)
    name = package.name if package else None
    known = listed.by_package(name) or listed.by_source(_normalised(file))
    if known or not package:
        return known
    advice = f"The source path shows this {package.what}."
    if not package.tracker:
        advice += " Its tracker is not known: look in the package's own documentation."
    elif package.tracker.kind is trackers.Kind.LINK:
        advice += " The link opens its page, which leads to its repository."
    return OwnerRule(package.name, tracker=package.tracker, advice=advice)


def _normalised(file: str) -> str:
    return "/" + file[-MAX_PATH:].replace("\\", "/").removeprefix("/")


def _matches(folder: Folder, path: str) -> list[re.Match[str]]:
    """Unlike `finditer`, let a match start at the slash that ended the one before."""
    matches = []
    position = 0
    while match := folder.pattern.search(path, position):
        matches.append(match)
        position = match.end() - 1
    return matches


def _tracker(match: re.Match[str], folder: Folder) -> Tracker | None:
    if repository := match.groupdict().get("repository"):
        return Tracker(trackers.Kind.GITHUB, f"https://github.com/{_unescaped(repository)}")
    if folder.link:
        return Tracker(trackers.Kind.LINK, folder.link.format(name=match["name"]))
    return None


def _unescaped(name: str) -> str:
    """Go's module cache writes a capital as `!` and the small letter."""
    return re.sub(r"!(\w?)", lambda escape: escape[1].upper(), name)
