"""Checking crashes, ledger and sums against each other, and rebuilding the sums."""

from collections.abc import Iterator

from django.db.models import F

from ingest.counts import ledger
from ingest.counts.ledger import ISSUE_ROLLUPS, ISSUES, LEDGER, PROJECT_ROLLUPS, TRACES
from ingest.counts.upsert import CountTable, Totals
from ingest.issues.regroup import sync_issues
from ingest.models import Crash, Project, Tally, Trace


def disagreements(project: Project) -> list[str]:
    with Project.locked(project.pk):
        return [*_ledger_faults(project), *_sum_faults(project)]


def rebuild_sums(project: Project) -> None:
    """Rebuild everything that is summed from the ledger."""
    with Project.locked(project.pk):
        sums = _from_ledger(project)
        for table in PROJECT_ROLLUPS:
            table.rows(project=project).delete()
            table.add(sums[table])
        Trace.objects.filter(project=project).update(count=0)
        TRACES.add_to_existing(sums[TRACES])
        sync_issues(project, project.issues.values_list("pk", flat=True))


def _from_ledger(project: Project) -> dict[CountTable, Totals]:
    tallies = Tally.objects.filter(trace__project=project)
    return ledger.totals_of(project, ledger.ledger_entries(tallies))


def _ledger_faults(project: Project) -> Iterator[str]:
    crashes = Crash.objects.filter(project=project)
    found = ledger.totals_of(project, ledger.crash_entries(crashes))[LEDGER]
    tallies = Tally.objects.filter(trace__project=project).exclude(count=F("pruned"))
    rows = tallies.values_list(*LEDGER.key, F("count") - F("pruned"))
    kept = {tuple(key): count for *key, count in rows.iterator()}
    if wrong := sum(kept.get(key) != found[key].count for key in kept.keys() | found.keys()):
        yield f"{wrong} ledger rows disagree with the crashes"
    if strays := crashes.exclude(issue=F("trace__signature__issue")).count():
        yield f"{strays} crashes are listed under another issue than their stack"


def _sum_faults(project: Project) -> Iterator[str]:
    sums = _from_ledger(project)
    for table in (TRACES, ISSUES, *ISSUE_ROLLUPS, *PROJECT_ROLLUPS):
        path = "issue__project" if table in ISSUE_ROLLUPS else "project"
        stored, expected = table.read(**{path: project}), sums[table]
        if wrong := sum(stored.get(key) != expected.get(key) for key in {*stored, *expected}):
            yield f"{wrong} {table.model._meta.verbose_name} rows disagree with the ledger"
