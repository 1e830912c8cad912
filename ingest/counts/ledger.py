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
    totals = totals_of(project, entries)
    for table in (LEDGER, *ISSUE_ROLLUPS, *PROJECT_ROLLUPS):
        table.add(totals[table])
    for table in (TRACES, ISSUES):
        table.add_to_existing(totals[table])
    for ids in chunked(issue_id for (issue_id,) in totals[ISSUES]):
        _update_derived_columns(ids)


@contextmanager
def recounting(project: Project, crash_ids: Collection[int]) -> Iterator[None]:
    """Count these crashes again after the block, which may change or delete them."""
    before = list(_entries_for_ids(crash_ids))
    yield
    after = list(_entries_for_ids(crash_ids))
    totals = totals_of(project, [*map(_negated, before), *after])
    for table in (LEDGER, *PROJECT_ROLLUPS):
        table.add(totals[table])
    TRACES.add_to_existing(totals[TRACES])
    for trace_ids in chunked({entry.trace_id for entry in before}):
        Tally.objects.filter(trace__in=trace_ids, count=0).delete()
        _narrow_times(trace_ids, before)
    _drop_zeros(project)
    rebuild_issues(project, {entry.issue_id for entry in (*before, *after)})


def rebuild_issues(project: Project, issue_ids: Iterable[int]) -> None:
    """Sum these issues from the ledger, after traces moved between them."""
    for ids in chunked(issue_ids):
        totals = totals_of(
            project, ledger_entries(Tally.objects.filter(trace__signature__issue__in=ids))
        )
        for table in ISSUE_ROLLUPS:
            table.rows(issue__in=ids).delete()
            table.add(totals[table])
        Issue.objects.filter(pk__in=ids).update(count=0, first_seen=None, last_seen=None)
        ISSUES.add_to_existing(totals[ISSUES])
        _update_derived_columns(ids)


def subtract_issue(project: Project, issue: Issue) -> None:
    """Take an issue that is about to be deleted out of the project's roll-ups."""
    entries = ledger_entries(Tally.objects.filter(trace__signature__issue=issue))
    totals = totals_of(project, map(_negated, entries))
    for table in PROJECT_ROLLUPS:
        table.add(totals[table])
    _drop_zeros(project)


def totals_of(project: Project, entries: Iterable[Entry]) -> dict[CountTable, Totals]:
    """Return what the entries add to each table."""
    totals: dict[CountTable, Totals] = defaultdict(new_totals)
    tallies, traces, issue_days = totals[LEDGER], totals[TRACES], totals[ISSUE_DAYS]
    # Many entries share their facts, so the facets of each set of facts are listed only once.
    by_facts = new_totals()
    for issue_id, trace_id, day, environment_id, facts, total in entries:
        tallies[trace_id, day, environment_id].add(total)
        traces[(trace_id,)].count += total.count
        issue_days[issue_id, day, facts.os_name, facts.os_version, facts.beta].count += total.count
        by_facts[issue_id, facts].add(total)

    for (issue_id, facts), total in by_facts.items():
        os_version = (facts.os_name, facts.os_version, facts.beta)
        totals[ISSUES][(issue_id,)].add(total)
        totals[ISSUE_OS_VERSIONS][(project.pk, issue_id, *os_version)].add(total)
        for key, value in facts.facets():
            totals[ISSUE_FACETS][issue_id, key, value].count += total.count
            totals[PROJECT_FACETS][project.pk, key, value].count += total.count

    for (_, day, *day_os_version), total in issue_days.items():
        totals[PROJECT_DAYS][(project.pk, day, *day_os_version)].count += total.count
    return totals


def ledger_entries(tallies: QuerySet[Tally]) -> Iterator[Entry]:
    facts = _facts_by_environment(tallies)
    rows = tallies.values_list("trace__signature__issue", *LEDGER.key, *LEDGER.values)
    for issue_id, trace_id, day, environment_id, *total in rows.iterator():
        yield Entry(issue_id, trace_id, day, environment_id, facts[environment_id], Total(*total))


def crash_entries(crashes: QuerySet[Crash]) -> Iterator[Entry]:
    facts = _facts_by_environment(crashes)
    rows = crashes.values_list("issue", "trace", "environment", "occurred_at")
    for issue_id, trace_id, environment_id, at in rows.iterator():
        yield Entry(
            issue_id, trace_id, at.date(), environment_id, facts[environment_id], Total(1, at, at)
        )


def _update_derived_columns(issue_ids: Collection[int]) -> None:
    """Update the columns that follow from these issues' totals, but are no totals themselves."""
    growth.update_growth(issue_ids)
    os_versions = IssueOs.objects.filter(issue__in=issue_ids)
    has_first_crash = Q(first_seen=F("issue__first_seen"))
    os_versions.filter(has_first_crash, is_first=False).update(is_first=True)
    os_versions.filter(~has_first_crash, is_first=True).update(is_first=False)


def _entries_for_ids(crash_ids: Iterable[int]) -> Iterator[Entry]:
    for ids in chunked(crash_ids):
        yield from crash_entries(Crash.objects.filter(pk__in=ids))


def _facts_by_environment(rows: QuerySet[Any]) -> dict[int, Facts]:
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
    issue_ids = {(e.trace_id, e.day, e.environment_id): e.issue_id for e in removed}
    tallies = Tally.objects.filter(trace__in=trace_ids, pruned=0)
    for pk, trace_id, day, environment_id in list(tallies.values_list("pk", *LEDGER.key)):
        issue_id = issue_ids.get((trace_id, day, environment_id))
        if issue_id is None:
            continue
        midnight = datetime.combine(day, time(), UTC)
        remaining = Crash.objects.filter(
            issue=issue_id,
            occurred_at__gte=midnight,
            occurred_at__lt=midnight + timedelta(days=1),
            trace=trace_id,
            environment=environment_id,
        )
        times = remaining.aggregate(first_seen=Min("occurred_at"), last_seen=Max("occurred_at"))
        Tally.objects.filter(pk=pk).update(**times)
