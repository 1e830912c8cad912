"""Loading the sketches of installations, and saving them inside `Project.locked`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from django.db import connection

from ingest.counts.entries import LEDGER, Entry
from ingest.counts.install_sketches import ByScope, Scope, Sketches, sketches_of
from ingest.counts.sketch import Sketch, key_of
from ingest.counts.upsert import Key
from ingest.models import Change, InstallCount, Issue, Project, Tally
from symbols.base.batches import chunked

#: The columns of `InstallCount`: those of `Installs`, and the sketches themselves.
SUMMARY = ("count", "is_exact", "crashes", "install_days")
PACKED = ("packed_installs", "packed_days", "packed_environments")
#: The columns of `Issue` that follow from the sketches.
ISSUE_COLUMNS = ("installs", "installs_are_exact", "same_day_repeats")

_VALUES = (*SUMMARY, *PACKED)
_COLUMNS = ("project_id", "key", *Scope._fields, *_VALUES)
# The ORM would take longer to build these statements than the database takes to run them.
_UPSERT = f"""
    INSERT INTO "{InstallCount._meta.db_table}" ({", ".join(f'"{name}"' for name in _COLUMNS)})
    VALUES ({", ".join(["%s"] * len(_COLUMNS))})
    ON CONFLICT ("project_id", "key") DO UPDATE
    SET {", ".join(f'"{name}" = EXCLUDED."{name}"' for name in _VALUES)}
"""
_UPDATE_ISSUE = f"""
    UPDATE "{Issue._meta.db_table}"
    SET "installs" = %s, "installs_are_exact" = %s, "same_day_repeats" = %s WHERE "id" = %s
"""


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
            stored[by_key[key]] = Sketches.unpack(packed)
    return stored


def save(project: Project, by_scope: Mapping[Scope, Sketches]) -> None:
    """Write the sketches, delete the empty ones, and update their issues."""
    rows: list[Key] = []
    issues: list[Key] = []
    empty = []
    for scope, sketches in by_scope.items():
        if sketches.installs.total:
            day = connection.ops.adapt_datefield_value(scope.day)
            place = (scope.issue_id, scope.release, scope.is_certain, day)
            os = (scope.os_name, scope.os_version)
            rows.append((project.pk, scope.key, *place, *os, *_values_of(sketches)))
        else:
            empty.append(scope.key)
        if scope.is_whole_issue:
            issues.append((*sketches.issue_columns(), scope.issue_id))
    for keys in chunked(empty):
        InstallCount.objects.filter(project=project, key__in=keys).delete()
    _execute(_UPSERT, rows)
    _execute(_UPDATE_ISSUE, issues)


def _values_of(sketches: Sketches) -> Key:
    installs = sketches.summary()
    summary = [getattr(installs, name) for name in SUMMARY]
    return (*summary, *(sketch.pack() for sketch in sketches))


def _execute(sql: str, rows: list[Key]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)


def _count_again_later(project: Project) -> None:
    waiting = project.changes.filter(status=Change.Status.PENDING, claim=None)
    if not waiting.filter(kind=Change.Kind.COUNT_INSTALLS).exists():
        Change.start(project.pk, Change.Kind.COUNT_INSTALLS)
