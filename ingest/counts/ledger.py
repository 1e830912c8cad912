"""Keeping the ledger, and everything summed from it, in step with the crashes.

Each function applies a difference, so its cost follows the crashes that it is given, and not the
size of their issue. Call them inside `Project.locked`.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from django.db.models import F, Q, QuerySet

from ingest.counts import growth, install_store, times
from ingest.counts.entries import (
    ISSUE_DAYS,
    ISSUE_OS_VERSIONS,
    ISSUE_ROLLUPS,
    ISSUES,
    LEDGER,
    PROJECT_ROLLUPS,
    RELEASE_DAYS,
    TRACES,
    Entry,
    TotalsByTable,
    crash_entries,
    totals_of,
)
from ingest.counts.upsert import CountTable, Totals, difference
from ingest.models import Crash, IssueOs, Project
from ingest.releases import usage
from symbols.base.batches import chunked

_ADD_TO_PRUNED = '"pruned" = "pruned" + %(count)s'


def add(project: Project, entries: Iterable[Entry]) -> None:
    """Count new crashes."""
    replace(project, [], entries)


@contextmanager
def recounting(project: Project, crash_ids: Collection[int]) -> Iterator[None]:
    """Count these crashes again after the block, which may change or delete them."""
    before = list(_entries_for_ids(crash_ids))
    yield
    replace(project, before, _entries_for_ids(crash_ids))


def replace(
    project: Project, old: Iterable[Entry], new: Iterable[Entry], *, are_pruned: bool = False
) -> None:
    """Take some entries out of every count, and put others in.

    With `are_pruned`, the new entries stand for crashes that retention has removed.
    """
    old, new = list(old), list(new)
    removed, added = totals_of(project, old), totals_of(project, new)
    for table in (LEDGER, TRACES, ISSUES, *ISSUE_ROLLUPS, *PROJECT_ROLLUPS):
        _drop_unchanged(removed[table], added[table])
        add_to_table(table, difference(added[table], removed[table]))
    install_store.replace(project, old, new)
    if are_pruned:
        LEDGER.update(_ADD_TO_PRUNED, added[LEDGER])
        install_store.keep_in_tallies(new)
    times.narrow_tallies(removed[LEDGER])
    times.narrow_issues(removed[ISSUE_OS_VERSIONS])
    update_derived_columns(_issue_ids(removed) | _issue_ids(added))


def mark_as_pruned(project: Project, crashes: QuerySet[Crash]) -> None:
    """Keep counting crashes that retention is about to remove."""
    entries = list(crash_entries(crashes))
    LEDGER.update(_ADD_TO_PRUNED, totals_of(project, entries)[LEDGER])
    install_store.keep_in_tallies(entries)


def add_to_table(table: CountTable, totals: Totals) -> None:
    if table in (TRACES, ISSUES):
        table.add_to_existing(totals)
    else:
        table.add(totals)
    if table is RELEASE_DAYS:
        usage.follow_crashes(totals)


def update_derived_columns(issue_ids: Iterable[int]) -> None:
    """Update the columns that follow from these issues' totals, but are no totals themselves."""
    for ids in chunked(issue_ids):
        growth.update_growth(ids)
        os_versions = IssueOs.objects.filter(issue__in=ids)
        has_first_crash = Q(first_seen=F("issue__first_seen"))
        os_versions.filter(has_first_crash, is_first=False).update(is_first=True)
        os_versions.filter(~has_first_crash, is_first=True).update(is_first=False)


def _drop_unchanged(removed: Totals, added: Totals) -> None:
    for key in removed.keys() & added.keys():
        if removed[key] == added[key]:
            del removed[key], added[key]


def _issue_ids(totals: TotalsByTable) -> set[int]:
    """Return the issues whose days or OS versions these totals change."""
    by_os = {issue_id for _, issue_id, *_ in totals[ISSUE_OS_VERSIONS]}
    return by_os | {issue_id for issue_id, *_ in totals[ISSUE_DAYS]}


def _entries_for_ids(crash_ids: Iterable[int]) -> Iterator[Entry]:
    for ids in chunked(crash_ids):
        yield from crash_entries(Crash.objects.filter(pk__in=ids))
