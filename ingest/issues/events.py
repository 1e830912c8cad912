"""Noticing what is news about a known issue: that it is back, or on a new OS version."""

from collections.abc import Iterator

from django.utils import timezone

from ingest.counts.ledger import Entry
from ingest.models import Activity, Counter, Issue, IssueOs, Project
from ingest.versions import at_or_after
from symbols.base.batches import chunked, grouped


def record(project: Project, entries: list[Entry]) -> None:
    """Call this inside `Project.locked`, before the entries are counted."""
    activities = list(_regressions(entries))
    by_issue = grouped(entries, lambda entry: entry.issue_id)
    for ids in chunked(by_issue):
        systems = IssueOs.objects.filter(issue__in=ids).exclude(os_version="")
        rows = systems.values_list("issue", "os_name", "os_version")
        for issue_id, known in grouped(rows, lambda row: row[0]).items():
            activities += _new_systems(by_issue[issue_id], {row[1:] for row in known})
    _publish(project, activities)


def record_regressions(project: Project, entries: list[Entry]) -> None:
    """Judge stored crashes again, now that their app version is known."""
    _publish(project, list(_regressions(entries)))


def record_join(survivor: Issue, other: Issue) -> None:
    """Note a join that is about to happen, and what the later issue adds to the earlier.

    This news bears the later issue's serial, so it reaches just those who were yet to hear of
    that issue, and now never will.
    """
    earlier, later = sorted((survivor, other), key=lambda issue: issue.serial)
    reopens = (earlier.status, later.status) == (Issue.Status.RESOLVED, Issue.Status.OPEN)
    survivor.activities.create(
        kind=Activity.Kind.JOINED, other=other, serial=later.serial if reopens else None
    )
    known, brought = (
        set(issue.facets.filter(key="os_version").values_list("value", flat=True))
        for issue in (earlier, later)
    )
    for label in sorted(brought - known) if known else ():
        survivor.activities.create(kind=Activity.Kind.NEW_OS, text=label, serial=later.serial)


def _publish(project: Project, activities: list[Activity]) -> None:
    if activities:
        serials = Counter.take(project, "serial", len(activities))
        for activity in activities:
            activity.serial = next(serials)
        Activity.objects.bulk_create(activities)


def _regressions(entries: list[Entry]) -> Iterator[Activity]:
    """Reopen each issue that these crashes show to be back."""
    by_issue = grouped(entries, lambda entry: entry.issue_id)
    for ids in chunked(by_issue):
        for issue in Issue.objects.filter(pk__in=ids, status=Issue.Status.RESOLVED):
            if entry := next((e for e in by_issue[issue.pk] if _is_regression(issue, e)), None):
                yield _reopen(issue, entry)


def _is_regression(issue: Issue, entry: Entry) -> bool:
    """A crash from before the fix, or from an app version not known to have it, is none."""
    happened_at = entry.total.last_seen
    if issue.resolved_at and happened_at and happened_at <= issue.resolved_at:
        return False
    return not issue.resolved_in or at_or_after(entry.facts.app_version, issue.resolved_in)


def _reopen(issue: Issue, entry: Entry) -> Activity:
    Issue.objects.filter(pk=issue.pk).update(
        status=Issue.Status.OPEN, regressed_at=timezone.now(), resolved_at=None, resolved_in=""
    )
    return Activity(issue=issue, kind=Activity.Kind.REGRESSED, text=entry.facts.app_version)


def _new_systems(entries: list[Entry], known: set[tuple[str, ...]]) -> list[Activity]:
    labels = {
        entry.facts.os_label: entry.issue_id
        for entry in entries
        if entry.facts.os_version and (entry.facts.os_name, entry.facts.os_version) not in known
    }
    return [
        Activity(issue_id=issue_id, kind=Activity.Kind.NEW_OS, text=label)
        for label, issue_id in labels.items()
    ]
