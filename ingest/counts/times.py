"""Finding the first and last time of a count again, after it lost crashes.

A count can be subtracted from, but a minimum cannot. Each of these searches follows an index in
order of time, and stops at its first hit.
"""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time

from django.db.models import Max, Min, OuterRef, Subquery

from ingest.counts.entries import LEDGER
from ingest.counts.upsert import Totals
from ingest.models import Crash, Issue, IssueDay, IssueOs, Tally

_CRASHES_OF_TALLY = f"""
    FROM "{Crash._meta.db_table}"
    WHERE "environment_id" = %(environment_id)s AND "trace_id" = %(trace_id)s
        AND "issue_id" = %(issue_id)s AND "occurred_at" BETWEEN "first_seen" AND "last_seen"
"""
# A tally with pruned crashes keeps its times, since theirs are no longer known.
_NARROW_TALLY = f"""
    "first_seen" = CASE WHEN "pruned" > 0 THEN "first_seen"
        ELSE COALESCE((SELECT MIN("occurred_at") {_CRASHES_OF_TALLY}), "first_seen") END,
    "last_seen" = CASE WHEN "pruned" > 0 THEN "last_seen"
        ELSE COALESCE((SELECT MAX("occurred_at") {_CRASHES_OF_TALLY}), "last_seen") END
"""


def narrow_tallies(removed: Totals) -> None:
    LEDGER.update(_NARROW_TALLY, removed)


def narrow_issues(removed: Totals) -> None:
    """Take the totals that were removed from `IssueOs`, and mend those rows and their issues."""
    issue_ids = {issue_id for _, issue_id, *_ in removed}
    if not issue_ids:
        return
    for row in IssueOs.objects.filter(issue__in=issue_ids):
        lost = removed.get((row.project_id, row.issue_id, row.os_name, row.os_version, row.beta))
        if lost and (lost.first_seen == row.first_seen or lost.last_seen == row.last_seen):
            find_os_version_times(row)
    copy_to_issues(issue_ids)


def find_os_version_times(row: IssueOs) -> None:
    days = IssueDay.objects.filter(
        issue=row.issue_id, os_name=row.os_name, os_version=row.os_version, beta=row.beta
    ).aggregate(first=Min("day"), last=Max("day"))
    if not days["first"]:
        return
    IssueOs.objects.filter(pk=row.pk).update(
        first_seen=min(_outermost_times(row, days["first"], "first_seen"), default=row.first_seen),
        last_seen=max(_outermost_times(row, days["last"], "last_seen"), default=row.last_seen),
    )


def copy_to_issues(issue_ids: Iterable[int]) -> None:
    """Give issues the first and last time among their OS versions."""
    os_versions = IssueOs.objects.filter(issue=OuterRef("pk"))
    Issue.including_deleted.filter(pk__in=issue_ids).update(
        first_seen=Subquery(os_versions.order_by("first_seen").values("first_seen")[:1]),
        last_seen=Subquery(os_versions.order_by("-last_seen").values("last_seen")[:1]),
    )


def _outermost_times(row: IssueOs, day: date, column: str) -> list[datetime]:
    """Return that day's first or last time among the stored crashes, and among the pruned."""
    alike = {
        "issue": row.issue_id,
        "environment__os_name": row.os_name,
        "environment__os_version": row.os_version,
        "environment__beta": row.beta,
    }
    whole_day = (datetime.combine(day, time.min, UTC), datetime.combine(day, time.max, UTC))
    direction = "-" if column == "last_seen" else ""
    crashes = Crash.objects.filter(occurred_at__range=whole_day, **alike)
    pruned = Tally.objects.filter(pruned__gt=0, **{f"{column}__range": whole_day}, **alike)
    return [
        *crashes.order_by(f"{direction}occurred_at").values_list("occurred_at", flat=True)[:1],
        *pruned.order_by(f"{direction}{column}").values_list(column, flat=True)[:1],
    ]
