"""Checking the sketches of installations against the crashes, and building them again.

The crashes are read from a snapshot, which holds up nobody. A sketch cannot be mended by adding a
difference, since that would never raise its threshold. So it is replaced, with the crashes that
have arrived since the snapshot, provided that those explain all that has happened to it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain

from django.db.models import F, Max
from django.utils import timezone

from ingest import changes
from ingest.counts import install_store
from ingest.counts.entries import crash_entries, tally_entries
from ingest.counts.install_sketches import Installs, Scope, Sketches, sketches_of
from ingest.models import Change, Crash, InstallCount, Issue, Project, Tally
from symbols.base.batches import chunked
from symbols.base.jobs import Lease
from symbols.base.snapshot import snapshot

STEP_SCOPES = 20
PAUSE = timedelta(seconds=1)
_THINNING = (Change.Kind.UPDATE_CRASHES, Change.Kind.DELETE_ISSUE)


@dataclass
class Mismatch:
    stored: Sketches
    expected: Sketches
    #: If not, it is only thin.
    is_wrong: bool


def disagreements(project: Project) -> int:
    """Return how many scopes are wrong. Call this inside a snapshot."""
    return sum(mismatch.is_wrong for _, mismatch in _mismatches(project))


def work_on(lease: Lease[Change]) -> None:
    (change,) = lease.jobs
    # A change that is under way would only thin the sketches again.
    others = change.project.changes.filter(status=Change.Status.PENDING, kind__in=_THINNING)
    if not others.exists() and mend(change.project):
        lease.rows().delete()
    else:
        lease.release(due_at=timezone.now() + PAUSE, queued_at=None)


def mend(project: Project) -> bool:
    """Replace the sketches that are wrong or thin. Tell whether none was left for another try."""
    with snapshot():
        repair = Repair(project, dict(_mismatches(project)), _last_crash_id())
    if repair.remaining:
        repair.catch_up()  # Outside the lock, since many crashes may have arrived by now.
        steps = chunked(list(repair.remaining), STEP_SCOPES)
        changes.for_each(project.pk, steps, lambda _, scopes: repair.replace(scopes))
    return not repair.remaining


@dataclass
class Repair:
    project: Project
    remaining: dict[Scope, Mismatch]
    #: The mismatches take account of the crashes up to this one.
    last_crash_id: int

    def catch_up(self) -> None:
        since, self.last_crash_id = self.last_crash_id, _last_crash_id()
        arrived = Crash.objects.filter(pk__range=(since + 1, self.last_crash_id))
        # Adding 0 keeps SQLite from reading all of the project's crashes by their index.
        arrived = arrived.alias(of_project=F("project") + 0).filter(of_project=self.project.pk)
        entries = crash_entries(arrived.exclude(install=None))
        for scope, added in sketches_of(entries).items():
            if mismatch := self.remaining.get(scope):
                mismatch.stored.merge(added)
                mismatch.expected.merge(added)

    def replace(self, scopes: Sequence[Scope]) -> None:
        """Call this inside `Project.locked`."""
        self.catch_up()
        stored = install_store.load(self.project, scopes)
        issues = Issue.including_deleted.filter(pk__in=[scope.issue_id for scope in scopes])
        issue_ids = {None, *issues.values_list("pk", flat=True)}
        mended = {}
        for scope in scopes:
            is_explained = self.remaining[scope].stored.agrees_with(stored.get(scope, Sketches()))
            if is_explained and scope.issue_id in issue_ids:
                mended[scope] = self.remaining.pop(scope).expected
        install_store.save(self.project, mended)


def _mismatches(project: Project) -> Iterator[tuple[Scope, Mismatch]]:
    crashes = project.crashes.exclude(install=None)
    tallies = Tally.objects.filter(trace__project=project, pruned__gt=0)
    entries = chain(crash_entries(crashes), tally_entries(tallies.exclude(pruned_installs=None)))
    expected = sketches_of(entries)
    issues = Issue.including_deleted.filter(project=project).exclude(installs=None)
    in_issues = {
        Scope(pk): tuple(columns)
        for pk, *columns in issues.values_list("pk", *install_store.ISSUE_COLUMNS)
    }

    for scope, stored, summary in _stored(project):
        due = expected.pop(scope, Sketches())
        is_wrong = not stored.agrees_with(due) or summary != stored.summary()
        if scope.is_whole_issue and in_issues.pop(scope, None) != stored.issue_columns():
            is_wrong = True
        if is_wrong or stored.is_thin:
            yield scope, Mismatch(stored, due, is_wrong)
    for scope in expected.keys() | in_issues.keys():
        yield scope, Mismatch(Sketches(), expected.get(scope, Sketches()), is_wrong=True)


def _stored(project: Project) -> Iterator[tuple[Scope, Sketches, Installs]]:
    for row in InstallCount.objects.filter(project=project).iterator(chunk_size=100):
        scope = Scope(*(getattr(row, name) for name in Scope._fields))
        sketches = Sketches.unpack(getattr(row, name) for name in install_store.PACKED)
        yield scope, sketches, Installs(row.count, row.is_exact, row.crashes, row.install_days)


def _last_crash_id() -> int:
    last: int = Crash.objects.aggregate(last=Max("pk", default=0))["last"]
    return last
