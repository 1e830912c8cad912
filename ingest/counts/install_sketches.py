"""What crashes add to the sketches of installations, and saving those inside `Project.locked`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from django.db import connection

from ingest.counts.entries import LEDGER, Entry
from ingest.counts.sketch import Sketch, key_of, pair
from ingest.counts.upsert import Key
from ingest.models import Change, InstallCount, Issue, Project, Tally
from symbols.base.batches import chunked

#: The columns of `InstallCount`, and of `Issue`, that follow from the sketches.
SUMMARY = ("count", "is_exact", "crashes", "install_days")
ISSUE_COLUMNS = ("installs", "installs_are_exact", "same_day_repeats")
PACKED = ("packed_installs", "packed_days", "packed_environments")
Summary = tuple[int, bool, int, int]


class Scope(NamedTuple):
    """The crashes that one `InstallCount` is about. With no field set, the whole project's."""

    issue_id: int | None = None
    release: str = ""
    is_certain: bool = True
    day: date | None = None

    @property
    def key(self) -> str:
        return f"{self.issue_id or ''}/{self.day or ''}/{self.is_certain:d}/{self.release}"

    @property
    def is_whole_issue(self) -> bool:
        return bool(self.issue_id) and not self.release


@dataclass(slots=True)
class Sketches:
    """Those of one scope: see `InstallCount`."""

    installs: Sketch = field(default_factory=Sketch)
    days: Sketch = field(default_factory=Sketch)
    environments: Sketch = field(default_factory=Sketch)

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

    def summary(self) -> Summary:
        crashes, installs = self.installs.total, self.installs.distinct
        return installs, self.installs.is_exact, crashes, max(self.days.distinct, installs)

    def issue_columns(self) -> tuple[int | None, bool, int]:
        installs, is_exact, crashes, install_days = self.summary()
        if not crashes:
            return None, True, 0
        # Too small a sample could make any issue look like a loop.
        return installs, is_exact, 0 if self.is_thin else crashes - install_days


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


def replace(project: Project, old: Iterable[Entry], new: Iterable[Entry]) -> None:
    """Take some entries out of the sketches, and put others in."""
    removed, added = sketches_of(old), sketches_of(new)
    scopes = [scope for scope in removed | added if removed.get(scope) != added.get(scope)]
    stored = load(project, scopes)
    changed = {}
    for scope in scopes:
        changed[scope] = sketches = stored.get(scope) or Sketches()
        if scope in removed:
            sketches.merge(removed[scope], sign=-1)
        if scope in added:
            sketches.merge(added[scope])
    save(project, changed)
    if removed and any(sketches.is_thin for sketches in changed.values()):
        _count_again_later(project)


def keep_in_tallies(entries: Iterable[Entry]) -> None:
    """Note the installations of pruned crashes in their tallies, so that they can still move."""
    by_tally: dict[Key, Sketch] = defaultdict(Sketch)
    for entry in entries:
        tally_key = (entry.trace_id, entry.issue_id, entry.day, entry.environment_id)
        if entry.install is not None:
            by_tally[tally_key].add(key_of(entry.install))
        elif entry.pruned_installs:
            by_tally[tally_key].merge(Sketch.unpack(entry.pruned_installs))
    for tally_key, sketch in by_tally.items():
        tally = Tally.objects.filter(**dict(zip(LEDGER.key, tally_key, strict=True)))
        sketch.merge(Sketch.unpack(tally.values_list("pruned_installs", flat=True).first()))
        tally.update(pruned_installs=sketch.pack())


def load(project: Project, scopes: Collection[Scope]) -> ByScope:
    by_key = {scope.key: scope for scope in scopes}
    stored = {}
    for keys in chunked(by_key):
        rows = InstallCount.objects.filter(project=project, key__in=keys)
        for key, *packed in rows.values_list("key", *PACKED):
            stored[by_key[key]] = Sketches(*map(Sketch.unpack, packed))
    return stored


def save(project: Project, by_scope: Mapping[Scope, Sketches]) -> None:
    """Write the sketches, delete the empty ones, and update their issues."""
    rows: list[Key] = []
    issues: list[Key] = []
    empty = []
    for scope, sketches in by_scope.items():
        if sketches.installs.total:
            day = connection.ops.adapt_datefield_value(scope.day)
            place = (project.pk, scope.key, scope.issue_id, scope.release, scope.is_certain, day)
            rows.append((*place, *sketches.summary(), *(sketch.pack() for sketch in sketches)))
        else:
            empty.append(scope.key)
        if scope.is_whole_issue:
            issues.append((*sketches.issue_columns(), scope.issue_id))
    for keys in chunked(empty):
        InstallCount.objects.filter(project=project, key__in=keys).delete()
    _execute(_UPSERT, rows)
    _execute(_UPDATE_ISSUE, issues)


_COLUMNS = ("project_id", "key", "issue_id", "release", "is_certain", "day", *SUMMARY, *PACKED)
# The ORM would take longer to build these statements than the database takes to run them.
_UPSERT = f"""
    INSERT INTO "{InstallCount._meta.db_table}" ({", ".join(f'"{name}"' for name in _COLUMNS)})
    VALUES ({", ".join(["%s"] * len(_COLUMNS))})
    ON CONFLICT ("project_id", "key") DO UPDATE
    SET {", ".join(f'"{name}" = EXCLUDED."{name}"' for name in (*SUMMARY, *PACKED))}
"""
_UPDATE_ISSUE = f"""
    UPDATE "{Issue._meta.db_table}"
    SET "installs" = %s, "installs_are_exact" = %s, "same_day_repeats" = %s WHERE "id" = %s
"""


def _execute(sql: str, rows: list[Key]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)


def _scopes_of(entry: Entry) -> Iterator[Scope]:
    yield Scope()
    yield Scope(entry.issue_id)
    is_certain = bool(entry.facts.app_version)
    for release in entry.facts.releases:
        yield Scope(None, release, is_certain)
        yield Scope(None, release, is_certain, entry.day)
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


def _count_again_later(project: Project) -> None:
    waiting = project.changes.filter(status=Change.Status.PENDING, claim=None)
    if not waiting.filter(kind=Change.Kind.COUNT_INSTALLS).exists():
        Change.start(project.pk, Change.Kind.COUNT_INSTALLS)
