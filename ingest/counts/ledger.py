"""Keeping the ledger, and everything summed from it, in step with the crashes.

Call these inside `Project.locked`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple

from django.db.models import F, Max, Min, Q, QuerySet

from ingest.counts import growth
from ingest.counts.upsert import CountTable, Total, Totals, new_totals
from ingest.facts import Facts
from ingest.models import (
    Crash,
    Environment,
    Issue,
    IssueDay,
    IssueFacet,
    IssueOs,
    Project,
    ProjectDay,
    ProjectFacet,
    Tally,
    Trace,
)
from symbols.base.batches import chunked

_OS = ("os_name", "os_version", "beta")
LEDGER = CountTable(Tally, ("trace_id", "day", "environment_id"), has_times=True)
TRACES = CountTable(Trace, ("id",))
ISSUES = CountTable(Issue, ("id",), has_times=True)
ISSUE_DAYS = CountTable(IssueDay, ("issue_id", "day", *_OS))
ISSUE_OS_VERSIONS = CountTable(IssueOs, ("project_id", "issue_id", *_OS), has_times=True)
ISSUE_FACETS = CountTable(IssueFacet, ("issue_id", "key", "value"))
PROJECT_DAYS = CountTable(ProjectDay, ("project_id", "day", *_OS))
PROJECT_FACETS = CountTable(ProjectFacet, ("project_id", "key", "value"))
ISSUE_ROLLUPS = (ISSUE_DAYS, ISSUE_OS_VERSIONS, ISSUE_FACETS)
PROJECT_ROLLUPS = (PROJECT_DAYS, PROJECT_FACETS)


class Entry(NamedTuple):
    """Some crashes that are counted alike."""

    issue_id: int
    trace_id: int
    day: date
    environment_id: int
    facts: Facts
    total: Total


def entry_for(crash: Crash, facts: Facts) -> Entry:
    at = crash.occurred_at
    return Entry(
        crash.issue_id, crash.trace_id, at.date(), crash.environment_id, facts, Total(1, at, at)
    )


def add(project: Project, entries: Iterable[Entry]) -> None:
    """Count new crashes."""
    sums = totals_of(project, entries)
    for table in (LEDGER, *ISSUE_ROLLUPS, *PROJECT_ROLLUPS):
        table.add(sums[table])
    for table in (TRACES, ISSUES):
        table.add_to_existing(sums[table])
    for ids in chunked(issue_id for (issue_id,) in sums[ISSUES]):
        _derive(ids)


@contextmanager
def recounting(project: Project, crash_ids: Collection[int]) -> Iterator[None]:
    """Count these crashes anew after the block, which may change or delete them."""
    before = list(_crash_entries(crash_ids))
    yield
    after = list(_crash_entries(crash_ids))
    sums = totals_of(project, [*map(_negated, before), *after])
    for table in (LEDGER, *PROJECT_ROLLUPS):
        table.add(sums[table])
    TRACES.add_to_existing(sums[TRACES])
    for trace_ids in chunked({entry.trace_id for entry in before}):
        Tally.objects.filter(trace__in=trace_ids, count=0).delete()
        _narrow_times(trace_ids, before)
    _drop_zeros(project)
    rebuild_issues(project, {entry.issue_id for entry in (*before, *after)})


def rebuild_issues(project: Project, issue_ids: Iterable[int]) -> None:
    """Sum these issues from the ledger, after traces moved between them."""
    for ids in chunked(issue_ids):
        sums = totals_of(
            project, ledger_entries(Tally.objects.filter(trace__signature__issue__in=ids))
        )
        for table in ISSUE_ROLLUPS:
            table.rows(issue__in=ids).delete()
            table.add(sums[table])
        Issue.objects.filter(pk__in=ids).update(count=0, first_seen=None, last_seen=None)
        ISSUES.add_to_existing(sums[ISSUES])
        _derive(ids)


def subtract_issue(project: Project, issue: Issue) -> None:
    """Take an issue that is about to be deleted out of the project's sums."""
    entries = ledger_entries(Tally.objects.filter(trace__signature__issue=issue))
    sums = totals_of(project, map(_negated, entries))
    for table in PROJECT_ROLLUPS:
        table.add(sums[table])
    _drop_zeros(project)


def totals_of(project: Project, entries: Iterable[Entry]) -> dict[CountTable, Totals]:
    """Return what the entries add to each table."""
    sums: dict[CountTable, Totals] = defaultdict(new_totals)
    ledger, traces, days = sums[LEDGER], sums[TRACES], sums[ISSUE_DAYS]
    by_facts = new_totals()
    for issue_id, trace_id, day, environment_id, facts, total in entries:
        ledger[trace_id, day, environment_id].add(total)
        traces[trace_id,].count += total.count
        days[issue_id, day, facts.os_name, facts.os_version, facts.beta].count += total.count
        by_facts[issue_id, facts].add(total)
    issues, systems, facets = sums[ISSUES], sums[ISSUE_OS_VERSIONS], sums[ISSUE_FACETS]
    for (issue_id, facts), total in by_facts.items():
        issues[issue_id,].add(total)
        systems[project.pk, issue_id, facts.os_name, facts.os_version, facts.beta].add(total)
        for key, value in facts.facets():
            facets[issue_id, key, value].count += total.count
    for source, target in ((days, sums[PROJECT_DAYS]), (facets, sums[PROJECT_FACETS])):
        for (_, *rest), total in source.items():
            target[(project.pk, *rest)].count += total.count
    return sums


def ledger_entries(tallies: QuerySet[Tally]) -> Iterator[Entry]:
    facts = _facts_of(tallies)
    rows = tallies.values_list("trace__signature__issue", *LEDGER.key, *LEDGER.values)
    for issue_id, trace_id, day, environment_id, *total in rows.iterator():
        yield Entry(issue_id, trace_id, day, environment_id, facts[environment_id], Total(*total))


def crash_entries(crashes: QuerySet[Crash]) -> Iterator[Entry]:
    facts = _facts_of(crashes)
    rows = crashes.values_list("issue", "trace", "environment", "occurred_at")
    for issue_id, trace_id, environment_id, at in rows.iterator():
        yield Entry(
            issue_id, trace_id, at.date(), environment_id, facts[environment_id], Total(1, at, at)
        )


def _derive(issue_ids: Collection[int]) -> None:
    """Bring up to date what follows from these issues' sums, but is no sum itself."""
    growth.update_growth(issue_ids)
    is_first = Q(first_seen=F("issue__first_seen"))
    wrong = IssueOs.objects.filter(is_first ^ Q(is_first=True), issue__in=issue_ids)
    wrong.update(is_first=~F("is_first"))


def _crash_entries(crash_ids: Iterable[int]) -> Iterator[Entry]:
    for ids in chunked(crash_ids):
        yield from crash_entries(Crash.objects.filter(pk__in=ids))


def _facts_of(rows: QuerySet[Any]) -> dict[int, Facts]:
    environments = Environment.objects.filter(pk__in=rows.values("environment"))
    return {environment.pk: environment.facts for environment in environments.iterator()}


def _negated(entry: Entry) -> Entry:
    total = entry.total
    return entry._replace(total=Total(-total.count, total.first_seen, total.last_seen))


def _drop_zeros(project: Project) -> None:
    for table in PROJECT_ROLLUPS:
        table.rows(project=project, count=0).delete()


def _narrow_times(trace_ids: Collection[int], removed: Iterable[Entry]) -> None:
    """Take the first and last time of each tally that lost a crash from the crashes it has left."""
    issues = {(e.trace_id, e.day, e.environment_id): e.issue_id for e in removed}
    tallies = Tally.objects.filter(trace__in=trace_ids, pruned=0)
    for pk, trace_id, day, environment_id in list(tallies.values_list("pk", *LEDGER.key)):
        if issue_id := issues.get((trace_id, day, environment_id)):
            start = datetime.combine(day, time(), UTC)
            left = Crash.objects.filter(
                issue=issue_id,
                occurred_at__gte=start,
                occurred_at__lt=start + timedelta(days=1),
                trace=trace_id,
                environment=environment_id,
            )
            times = left.aggregate(first_seen=Min("occurred_at"), last_seen=Max("occurred_at"))
            Tally.objects.filter(pk=pk).update(**times)
