"""The tables of counts, and what crashes and tallies add to each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from django.db.models import QuerySet

from ingest.counts.upsert import CountTable, Total, Totals, new_totals
from ingest.facts import Facts
from ingest.models import (
    Crash,
    Environment,
    Issue,
    IssueBeta,
    IssueDay,
    IssueFacet,
    IssueOs,
    IssueRelease,
    IssueReleaseDay,
    Project,
    ProjectDay,
    ProjectFacet,
    ProjectRelease,
    ReleaseDay,
    Tally,
    Trace,
)

_OS = ("os_name", "os_version", "beta")
_RELEASE = ("project_id", "release", "is_certain")
LEDGER = CountTable(Tally, ("trace_id", "issue_id", "day", "environment_id"), has_times=True)
TRACES = CountTable(Trace, ("id",))
ISSUES = CountTable(Issue, ("id",), has_times=True)
ISSUE_DAYS = CountTable(IssueDay, ("issue_id", "day", *_OS))
ISSUE_OS_VERSIONS = CountTable(IssueOs, ("project_id", "issue_id", *_OS), has_times=True)
ISSUE_BETAS = CountTable(IssueBeta, ("issue_id", "os_name", "os_version", "beta_number"))
ISSUE_FACETS = CountTable(IssueFacet, ("issue_id", "key", "value"))
PROJECT_DAYS = CountTable(ProjectDay, ("project_id", "day", *_OS))
PROJECT_FACETS = CountTable(ProjectFacet, ("project_id", "key", "value"))
ISSUE_RELEASES = CountTable(IssueRelease, (*_RELEASE, "issue_id"))
ISSUE_RELEASE_DAYS = CountTable(IssueReleaseDay, (*_RELEASE, "issue_id", "day"))
PROJECT_RELEASES = CountTable(ProjectRelease, _RELEASE)
RELEASE_DAYS = CountTable(ReleaseDay, (*_RELEASE, "day", "os_name", "os_version"))
ISSUE_ROLLUPS = (
    ISSUE_DAYS,
    ISSUE_OS_VERSIONS,
    ISSUE_BETAS,
    ISSUE_FACETS,
    ISSUE_RELEASES,
    ISSUE_RELEASE_DAYS,
)
PROJECT_ROLLUPS = (PROJECT_DAYS, PROJECT_FACETS, PROJECT_RELEASES, RELEASE_DAYS)

TotalsByTable = dict[CountTable, Totals]


class Entry(NamedTuple):
    """Some crashes that are counted alike."""

    trace_id: int
    issue_id: int
    day: date
    environment_id: int
    #: Those of the environment.
    facts: Facts
    total: Total
    #: Of a crash: `Crash.install`.
    install: int | None = None
    #: Of a tally: `Tally.pruned_installs`.
    pruned_installs: bytes | None = None


def entry_for(crash: Crash, facts: Facts) -> Entry:
    at = crash.occurred_at
    key = (crash.trace_id, crash.issue_id, at.date(), crash.environment_id)
    return Entry(*key, facts, Total(1, at, at), crash.install)


def crash_entries(crashes: QuerySet[Crash]) -> Iterator[Entry]:
    facts = _facts_by_environment(crashes)
    rows = crashes.values_list("trace", "issue", "environment", "occurred_at", "install")
    for trace_id, issue_id, environment_id, at, install in rows.iterator():
        key = (trace_id, issue_id, at.date(), environment_id)
        yield Entry(*key, facts[environment_id], Total(1, at, at), install)


def tally_entries(tallies: QuerySet[Tally]) -> Iterator[Entry]:
    facts = _facts_by_environment(tallies)
    rows = tallies.values_list(*LEDGER.key, *LEDGER.values, "pruned_installs")
    for trace_id, issue_id, day, environment_id, *total, installs in rows.iterator():
        key = (trace_id, issue_id, day, environment_id)
        yield Entry(*key, facts[environment_id], Total(*total), pruned_installs=installs)


def totals_of(project: Project, entries: Iterable[Entry]) -> TotalsByTable:
    """Return what the entries add to each table."""
    totals: TotalsByTable = defaultdict(new_totals)
    tallies, traces, issue_days = totals[LEDGER], totals[TRACES], totals[ISSUE_DAYS]
    # Many entries share their facts, so the facets of each set of facts are listed only once.
    by_facts = new_totals()
    for trace_id, issue_id, day, environment_id, facts, total, _, _ in entries:
        tallies[trace_id, issue_id, day, environment_id].add(total)
        traces[(trace_id,)].count += total.count
        issue_days[issue_id, day, facts.os_name, facts.os_version, facts.beta].count += total.count
        by_facts[issue_id, facts].add(total)
        for name in facts.releases:
            release = (project.pk, name, bool(facts.app_version))
            totals[ISSUE_RELEASE_DAYS][(*release, issue_id, day)].count += total.count
            os_day = (day, facts.os_name, facts.os_version)
            totals[RELEASE_DAYS][(*release, *os_day)].count += total.count

    for (issue_id, facts), total in by_facts.items():
        os_version = (facts.os_name, facts.os_version, facts.beta)
        totals[ISSUES][(issue_id,)].add(total)
        totals[ISSUE_OS_VERSIONS][(project.pk, issue_id, *os_version)].add(total)
        if facts.beta_number:
            beta = (facts.os_name, facts.os_version, facts.beta_number)
            totals[ISSUE_BETAS][(issue_id, *beta)].count += total.count
        for key, value in facts.facets():
            totals[ISSUE_FACETS][issue_id, key, value].count += total.count
            totals[PROJECT_FACETS][project.pk, key, value].count += total.count

    for (_, day, *day_os_version), total in issue_days.items():
        totals[PROJECT_DAYS][(project.pk, day, *day_os_version)].count += total.count
    for (*release_key, issue_id, _), total in totals[ISSUE_RELEASE_DAYS].items():
        totals[ISSUE_RELEASES][(*release_key, issue_id)].count += total.count
        totals[PROJECT_RELEASES][tuple(release_key)].count += total.count
    return totals


def _facts_by_environment(rows: QuerySet[Any]) -> dict[int, Facts]:
    environments = Environment.objects.filter(pk__in=rows.values("environment"))
    return {environment.pk: environment.facts for environment in environments.iterator()}
