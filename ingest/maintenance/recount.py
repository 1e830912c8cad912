"""Checking crashes, ledger and roll-ups against each other, and rebuilding the roll-ups."""

from collections.abc import Iterator, Mapping

from django.db.models import F

from ingest.counts import ledger
from ingest.counts.ledger import ISSUE_ROLLUPS, ISSUES, LEDGER, PROJECT_ROLLUPS, TRACES
from ingest.counts.upsert import CountTable, Key, Totals
from ingest.issues.regroup import sync_issues
from ingest.models import Crash, Project, Tally, Trace


def disagreements(project: Project) -> list[str]:
    with Project.locked(project.pk):
        return [*_ledger_mismatches(project), *_rollup_mismatches(project)]


def rebuild_rollups(project: Project) -> None:
    """Rebuild everything that is summed from the ledger."""
    with Project.locked(project.pk):
        totals = _from_ledger(project)
        for table in PROJECT_ROLLUPS:
            table.rows(project=project).delete()
            table.add(totals[table])
        Trace.objects.filter(project=project).update(count=0)
        TRACES.add_to_existing(totals[TRACES])
        sync_issues(project, project.issues.values_list("pk", flat=True))


def _from_ledger(project: Project) -> dict[CountTable, Totals]:
    tallies = Tally.objects.filter(trace__project=project)
    return ledger.totals_of(project, ledger.ledger_entries(tallies))


def _ledger_mismatches(project: Project) -> Iterator[str]:
    crashes = Crash.objects.filter(project=project)
    counted = ledger.totals_of(project, ledger.crash_entries(crashes))[LEDGER]
    expected = {key: total.count for key, total in counted.items()}
    tallies = Tally.objects.filter(trace__project=project).exclude(count=F("pruned"))
    rows = tallies.values_list(*LEDGER.key, F("count") - F("pruned"))
    stored = {tuple(key): count for *key, count in rows.iterator()}
    if wrong := _count_differences(stored, expected):
        yield f"{wrong} ledger rows disagree with the crashes"
    if misfiled := crashes.exclude(issue=F("trace__signature__issue")).count():
        yield f"{misfiled} crashes are listed under another issue than their stack"


def _rollup_mismatches(project: Project) -> Iterator[str]:
    expected = _from_ledger(project)
    for table in (TRACES, ISSUES, *ISSUE_ROLLUPS, *PROJECT_ROLLUPS):
        path = "issue__project" if table in ISSUE_ROLLUPS else "project"
        if wrong := _count_differences(table.read(**{path: project}), expected[table]):
            yield f"{wrong} {table.model._meta.verbose_name} rows disagree with the ledger"


def _count_differences(stored: Mapping[Key, object], expected: Mapping[Key, object]) -> int:
    return sum(stored.get(key) != expected.get(key) for key in {*stored, *expected})
