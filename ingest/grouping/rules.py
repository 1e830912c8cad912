"""The frame rules: those of rules.toml, and the patterns that a project adds."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from ingest.grouping.text.globs import NOTHING, Globs

#: Raise this with any change that can alter a signature's key.
RULES_VERSION = 2

MAX_PATTERNS = 200
MAX_PATTERN_LENGTH = 200
# module:libacme*.so
_MODULE_LINE = re.compile(r"module: *(?P<pattern>[^: ].*)")

_DATA = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
_MANAGED_DATA = tomllib.loads(Path(__file__).with_name("managed.toml").read_text(encoding="utf-8"))
_LINUX_DATA = tomllib.loads(Path(__file__).with_name("linux.toml").read_text(encoding="utf-8"))
_ALIASES = {name: Globs(patterns) for name, patterns in _DATA["aliases"].items()}

#: By function: what it always aborts to say.
IMPLIED_MESSAGES: dict[str, str] = _DATA["messages"]
#: The masked messages that many bugs share.
VAGUE_MESSAGES = Globs(_DATA["vague"]["messages"])
#: The threads whose names say nothing of a bug.
VAGUE_THREADS = Globs(_DATA["vague"]["threads"])
#: The functions that raise again an error that arose elsewhere.
RELAYS = Globs(_DATA["relays"]["functions"])
CATCHERS = Globs(_DATA["relays"]["catchers"])


class RulesError(ValueError):
    """A project's pattern cannot be used."""


class Role(StrEnum):
    """What the walk down a stack does at a frame; rules.toml describes each."""

    CUT = "cut"
    SKIP = "skip"
    GENERAL = "general"
    PREFIX = "prefix"
    ACCESSOR = "accessor"
    ROOT = "root"


class Fault(StrEnum):
    """How a process died, coarsely enough that every report of a bug agrees."""

    ABORT = "abort"
    HEAP = "heap"
    OVERFLOW = "overflow"


@dataclass(frozen=True, slots=True)
class Rule:
    role: Role
    reason: str
    fault: Fault | None
    functions: Globs
    modules: Globs
    unnamed: Globs = NOTHING
    unless_on_top: bool = False

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Rule":
        return cls(
            role=Role(data["role"]),
            reason=data["reason"],
            fault=Fault(data["fault"]) if "fault" in data else None,
            functions=Globs(data.get("functions", ())),
            modules=Globs(data.get("modules", ())),
            unnamed=Globs(data.get("unnamed", ())),
            unless_on_top=data.get("unless_on_top", False),
        )


_BUILT_IN = [Rule.from_data(data) for data in _DATA["rule"] + _LINUX_DATA["rule"]]
_MANAGED = [Rule.from_data(data) for data in _MANAGED_DATA["rule"]]


class Rules:
    """The built-in rules, under a project's own."""

    def __init__(self, own: Sequence[Rule] = ()) -> None:
        self._own = own
        #: Takes a function's name and its library.
        self.match = lru_cache(maxsize=16_384)(partial(self._match, _BUILT_IN))
        #: Takes a Java, JavaScript or Dart function's name and its source file.
        self.match_managed = lru_cache(maxsize=16_384)(partial(self._match, _MANAGED))

    @staticmethod
    @cache
    def default() -> "Rules":
        return Rules()

    @staticmethod
    @lru_cache(maxsize=64)
    def extended(skip: str = "", prefix: str = "") -> "Rules":
        """Add a project's patterns, one a line. Raises RulesError naming a line that is wrong."""
        texts = {Role.SKIP: skip, Role.PREFIX: prefix}
        own = [_parse(role, text) for role, text in texts.items() if text.strip()]
        return Rules(own) if own else Rules.default()

    def is_own(self, rule: Rule | None) -> bool:
        """Whether the rule comes from the project's patterns."""
        return rule in self._own

    def _match(self, rules: Sequence[Rule], name: str | None, module: str | None) -> Rule | None:
        built_in = _find(rules, name, module)
        # A frame that is dropped anyway keeps its rule, which also tells the kind of fault.
        is_dropped = built_in and built_in.role in (Role.CUT, Role.SKIP, Role.ROOT)
        if built_in and is_dropped and not built_in.unless_on_top:
            return built_in
        return _find(self._own, name, module) or built_in


@lru_cache(maxsize=16_384)
def canonical(name: str) -> str:
    """Return the one name of a function that has several, such as `memcpy`."""
    for prefix in _LINUX_DATA["internal_prefixes"]:
        name = name.removeprefix(prefix)
    for alias, starts in _DATA["class_aliases"].items():
        for start in starts:
            if name.startswith(start):
                return f"{alias}{name.removeprefix(start)}"
    return next((alias for alias, names in _ALIASES.items() if name in names), name)


def _find(rules: Sequence[Rule], name: str | None, module: str | None) -> Rule | None:
    for rule in rules:
        if (name in rule.functions) if name else (module in rule.unnamed):
            return rule
    return next((rule for rule in rules if module in rule.modules), None)


def read_patterns(text: str, label: str = "Patterns") -> list[str]:
    """Return a person's patterns, one a line, less comments. Raises RulesError naming the line."""
    patterns: list[str] = []
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if not line or line.startswith("#"):
            continue
        if problem := _problem(_module_pattern(line) or line, count=len(patterns)):
            raise RulesError(f"{label}, line {number}: {problem}.")
        patterns.append(line)
    return patterns


def _parse(role: Role, text: str) -> Rule:
    patterns = read_patterns(text, f"{role.capitalize()} patterns")
    functions = Globs(pattern for pattern in patterns if not _module_pattern(pattern))
    modules = Globs(filter(None, map(_module_pattern, patterns)))
    return Rule(role, f"matches a {role} pattern of the project", None, functions, modules)


def _module_pattern(line: str) -> str | None:
    match = _MODULE_LINE.fullmatch(line)
    return match["pattern"] if match else None


def _problem(pattern: str, count: int) -> str | None:
    if count >= MAX_PATTERNS:
        return f"there may be at most {MAX_PATTERNS} patterns"
    if len(pattern) > MAX_PATTERN_LENGTH:
        return f"a pattern may have at most {MAX_PATTERN_LENGTH} characters"
    if not pattern.strip("*"):
        return "a pattern needs some text besides *"
    if pattern.startswith("^") or pattern.endswith("$") or "\\" in pattern or "::.*" in pattern:
        return f"“{pattern}” looks like a regular expression; write the name, with * for any text"
    if pattern.endswith(")") and not pattern.endswith((":)", "operator()")):
        return f"write “{pattern}” without its arguments or return type"
    return None
