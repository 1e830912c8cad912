"""What crashes add to the sketches of installations. `install_store` saves them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from ingest.counts.entries import Entry
from ingest.counts.sketch import SIZE, Sketch, key_of, pair


class Scope(NamedTuple):
    """The crashes that one `InstallCount` is about. With no field set, the whole project's."""

    issue_id: int | None = None
    release: str = ""
    is_certain: bool = True
    day: date | None = None
    os_name: str = ""
    os_version: str = ""

    @property
    def key(self) -> str:
        key = f"{self.issue_id or ''}/{self.day or ''}/{self.is_certain:d}/{self.release}"
        return f"{key}\n{self.os_name}\n{self.os_version}".rstrip("\n")

    @property
    def is_whole_issue(self) -> bool:
        return bool(self.issue_id) and not self.release


@dataclass(frozen=True, slots=True)
class Installs:
    """What a scope's sketches tell. `InstallCount` has a column for each field."""

    count: int
    #: If not, `count` is an estimate.
    is_exact: bool
    #: How many crashes have an installation's id. This is never an estimate.
    crashes: int
    #: Each installation counts once for each day on which it crashed.
    install_days: int

    @classmethod
    def sum_of(cls, parts: Collection["Installs"]) -> "Installs":
        """Add up scopes that share no installation."""
        return cls(
            count=sum(part.count for part in parts),
            is_exact=all(part.is_exact for part in parts),
            crashes=sum(part.crashes for part in parts),
            install_days=sum(part.install_days for part in parts),
        )

    @property
    def same_day_repeats(self) -> int:
        return self.crashes - self.install_days

    @property
    def relative_error(self) -> float:
        """The standard error of `count`, as a share of it."""
        return 0 if self.is_exact else SIZE**-0.5


@dataclass(slots=True)
class Sketches:
    """Those of one scope: see `InstallCount`."""

    installs: Sketch = field(default_factory=Sketch)
    days: Sketch = field(default_factory=Sketch)
    environments: Sketch = field(default_factory=Sketch)

    @classmethod
    def unpack(cls, packed: Iterable[bytes | memoryview]) -> "Sketches":
        return cls(*map(Sketch.unpack, packed))

    def __iter__(self) -> Iterator[Sketch]:
        return iter((self.installs, self.days, self.environments))

    @property
    def is_thin(self) -> bool:
        return any(sketch.is_thin and sketch.total for sketch in self)

    def merge(self, other: "Sketches", sign: int = 1) -> None:
        for own, others in zip(self, other, strict=True):
            own.merge(others, sign)

    def agrees_with(self, other: "Sketches") -> bool:
        return all(own.agrees_with(others) for own, others in zip(self, other, strict=True))

    def summary(self) -> Installs:
        crashes, installs = self.installs.total, self.installs.distinct
        return Installs(
            installs, self.installs.is_exact, crashes, max(self.days.distinct, installs)
        )

    def issue_columns(self) -> tuple[int | None, bool, int]:
        installs = self.summary()
        if not installs.crashes:
            return None, True, 0
        # Too small a sample could make any issue look like a loop.
        return installs.count, installs.is_exact, 0 if self.is_thin else installs.same_day_repeats


ByScope = dict[Scope, Sketches]


def sketches_of(entries: Iterable[Entry]) -> ByScope:
    """Return what the entries add to each scope."""
    by_scope: ByScope = defaultdict(Sketches)
    for entry in entries:
        if entry.install is not None:
            _add_crash(by_scope, entry, key_of(entry.install))
        elif entry.pruned_installs:
            _add_pruned(by_scope, entry, Sketch.unpack(entry.pruned_installs))
    return dict(by_scope)


def _scopes_of(entry: Entry) -> Iterator[Scope]:
    yield Scope()
    yield Scope(entry.issue_id)
    is_certain = bool(entry.facts.app_version)
    os = (entry.facts.os_name, entry.facts.os_version)
    for release in entry.facts.releases:
        yield Scope(None, release, is_certain)
        yield Scope(None, release, is_certain, entry.day, *os)
        yield Scope(entry.issue_id, release, is_certain)


def _add_crash(by_scope: ByScope, entry: Entry, install: int) -> None:
    on_day = pair(install, entry.day.toordinal())
    for scope in _scopes_of(entry):
        sketches = by_scope[scope]
        sketches.installs.add(install)
        if not scope.day:
            sketches.days.add(on_day)
        if not scope.release:
            sketches.environments.add(pair(install, entry.environment_id))


def _add_pruned(by_scope: ByScope, entry: Entry, installs: Sketch) -> None:
    on_day = installs.paired_with(entry.day.toordinal())
    for scope in _scopes_of(entry):
        sketches = by_scope[scope]
        sketches.installs.merge(installs)
        if not scope.day:
            sketches.days.merge(on_day)
        if not scope.release:
            sketches.environments.merge(installs.paired_with(entry.environment_id))
