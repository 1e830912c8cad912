"""Checking crashes, ledger and roll-ups against each other, and mending the roll-ups.

Both read a snapshot, which holds up nobody. Whatever happens afterwards adds the same to a roll-up
as to the ledger, so a difference that the snapshot showed can still be applied.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import F, QuerySet, Sum

from ingest import changes
from ingest.counts import ledger, times
from ingest.counts.entries import (
    ISSUE_OS_VERSIONS,
    ISSUE_ROLLUPS,
    ISSUES,
    LEDGER,
    PROJECT_ROLLUPS,
    TRACES,
    crash_entries,
    tally_entries,
    totals_of,
)
from ingest.counts.upsert import CountTable, Total, Totals
from ingest.issues import update_crashes
from ingest.issues.titles import update_titles
from ingest.maintenance import recount_installs
from ingest.models import Change, Issue, IssueOs, Project, Tally
from symbols.base.batches import chunked
from symbols.base.jobs import Lease
from symbols.base.snapshot import snapshot

STEP_ISSUES = 10


@dataclass
class Mismatch:
    table: CountTable
    #: For each wrong row, the count to add to it, with the right times.
    corrections: Totals


def disagreements(project: Project) -> list[str]:
    with snapshot():
        found = list(_ledger_mismatches(project))
        for mismatch in _rollup_mismatches(project):
            name = mismatch.table.model._meta.verbose_name
            found.append(f"{len(mismatch.corrections)} {name} rows disagree with the ledger")
        if wrong := recount_installs.disagreements(project):
            found.append(f"{wrong} counts of installations disagree with the crashes")
    return found


def start(project: Project) -> Change:
    with Project.locked(project.pk):
        # Two at once would both apply each difference.
        project.changes.filter(kind=Change.Kind.RECOUNT).delete()
        return Change.start(project.pk, Change.Kind.RECOUNT)


def mend(lease: Lease[Change]) -> None:
    """Carry out a recount. After a kill it starts over, and finds only what is still wrong."""
    (change,) = lease.jobs
    project = change.project
    with snapshot():
        mismatches = list(_rollup_mismatches(project))
        misfiled_traces = set(_misfiled(project).values_list("trace", flat=True))
        issue_ids = list(project.issues.values_list("pk", flat=True))

    def correct(project: Project, mismatch: Mismatch) -> None:
        if lease.still_held():
            ledger.add_to_table(mismatch.table, _of_remaining_issues(mismatch))

    changes.for_each(project.pk, _in_steps(mismatches), correct)
    changes.for_each(project.pk, _with_wrong_times(mismatches), _find_times)
    changes.for_each(project.pk, chunked(issue_ids, STEP_ISSUES), _derive_columns)
    changes.for_each(project.pk, misfiled_traces, _move_to_its_issue)
    if not recount_installs.mend(project):
        Change.start(project.pk, Change.Kind.COUNT_INSTALLS)
    lease.rows().delete()


def _ledger_mismatches(project: Project) -> Iterator[str]:
    counted = totals_of(project, crash_entries(project.crashes.all()))[LEDGER]
    expected = {key: total.count for key, total in counted.items()}
    tallies = Tally.objects.filter(trace__project=project).exclude(count=F("pruned"))
    rows = tallies.values_list(*LEDGER.key, F("count") - F("pruned"))
    stored = {tuple(key): count for *key, count in rows.iterator()}
    if wrong := sum(stored.get(key) != expected.get(key) for key in {*stored, *expected}):
        yield f"{wrong} ledger rows disagree with the crashes"
    if misfiled := _misfiled(project).aggregate(crashes=Sum("count"))["crashes"]:
        yield f"{misfiled} crashes are listed under another issue than their stack"


def _misfiled(project: Project) -> QuerySet[Tally]:
    """Return the tallies in the wrong issue, except those that a change is about to move."""
    rows = Tally.objects.filter(trace__project=project).exclude(issue=F("trace__signature__issue"))
    moves = update_crashes.pending(project.pk)
    rows = rows.exclude(trace__in=moves.exclude(trace=None).values("trace"))
    return rows.exclude(trace__signature__in=moves.exclude(signature=None).values("signature"))


def _rollup_mismatches(project: Project) -> Iterator[Mismatch]:
    expected = totals_of(project, tally_entries(Tally.objects.filter(trace__project=project)))
    for table in (TRACES, ISSUES, *ISSUE_ROLLUPS, *PROJECT_ROLLUPS):
        path = "issue__project" if table in ISSUE_ROLLUPS else "project"
        if corrections := _corrections(table.read(**{path: project}), expected[table]):
            yield Mismatch(table, corrections)


def _corrections(stored: Totals, expected: Totals) -> Totals:
    corrections = {}
    for key in stored.keys() | expected.keys():
        have, want = stored.get(key, Total()), expected.get(key, Total())
        if have != want:
            known = want if want.count else have
            corrections[key] = Total(want.count - have.count, known.first_seen, known.last_seen)
    return corrections


def _in_steps(mismatches: list[Mismatch]) -> Iterator[Mismatch]:
    for mismatch in mismatches:
        for rows in chunked(mismatch.corrections.items(), changes.STEP_ROWS):
            yield Mismatch(mismatch.table, dict(rows))


def _of_remaining_issues(mismatch: Mismatch) -> Totals:
    """Leave out the rows of issues that were deleted since the snapshot."""
    if mismatch.table not in ISSUE_ROLLUPS:
        return mismatch.corrections
    column = mismatch.table.key.index("issue_id")
    issues = Issue.including_deleted.filter(pk__in={key[column] for key in mismatch.corrections})
    remaining = set(issues.values_list("pk", flat=True))
    return {key: total for key, total in mismatch.corrections.items() if key[column] in remaining}


def _with_wrong_times(mismatches: list[Mismatch]) -> Iterator[QuerySet[IssueOs]]:
    for mismatch in mismatches:
        if mismatch.table is ISSUE_OS_VERSIONS:
            for key in mismatch.corrections:
                yield IssueOs.objects.filter(**dict(zip(mismatch.table.key, key, strict=True)))


def _find_times(project: Project, rows: QuerySet[IssueOs]) -> None:
    for row in rows:
        times.find_os_version_times(row)


def _move_to_its_issue(project: Project, trace_id: int) -> None:
    if trace := project.traces.filter(pk=trace_id).only("pk").first():
        Change.start(project.pk, Change.Kind.UPDATE_CRASHES, trace=trace)


def _derive_columns(project: Project, issue_ids: list[int]) -> None:
    times.copy_to_issues(issue_ids)
    ledger.update_derived_columns(issue_ids)
    update_titles(issue_ids)
