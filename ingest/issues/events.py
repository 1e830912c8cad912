"""The events of a known issue that digests report: a regression, a new OS version, a join."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db.models.functions import Coalesce

from ingest.counts.entries import Entry
from ingest.issues import decisions
from ingest.issues.family import Family
from ingest.models import Activity, Change, Issue, IssueOs, Project
from ingest.versions import at_or_after
from symbols.base.batches import chunked, grouped


def record(project: Project, entries: list[Entry]) -> None:
    """Call this inside `Project.locked`, before the entries are counted."""
    activities = list(_regressions(entries))
    by_issue = grouped(entries, lambda entry: entry.issue_id)
    for issue_id, known in _known_os_versions(project, by_issue).items():
        activities += _new_os_versions(by_issue[issue_id], known)
    _save_with_serials(project, activities)


def record_regressions(project: Project, entries: list[Entry]) -> None:
    """Check stored crashes again, now that their app version is known."""
    _save_with_serials(project, list(_regressions(entries)))


def record_join(survivor: Issue, other: Issue) -> None:
    """Record a join that is about to happen, and what the later issue adds to the earlier.

    The events use the later issue's serial, so only subscribers who were not yet told about that
    issue are notified.
    """
    earlier, later = sorted((survivor, other), key=lambda issue: issue.serial)
    reopens = earlier.status != Issue.Status.OPEN and later.status == Issue.Status.OPEN
    survivor.activities.create(
        kind=Activity.Kind.JOINED, other=other, serial=later.serial if reopens else None
    )
    if known := _os_labels(earlier):
        for label in sorted(_os_labels(later) - known):
            survivor.activities.create(kind=Activity.Kind.NEW_OS, text=label, serial=later.serial)


def _os_labels(issue: Issue) -> set[str]:
    return set(issue.facets.filter(key="os_version").values_list("value", flat=True))


def _known_os_versions(
    project: Project, issue_ids: Iterable[int]
) -> dict[int, set[tuple[str, str]]]:
    """Return the OS names and versions of each of these issues that has any."""
    known = defaultdict(set)
    for ids in chunked(issue_ids):
        heirs = _heirs(project, ids)
        rows = IssueOs.objects.filter(issue__in=heirs).exclude(os_version="")
        for issue_id, name, version in rows.values_list("issue", "os_name", "os_version"):
            for heir_id in heirs[issue_id]:
                known[heir_id].add((name, version))
    return known


def _heirs(project: Project, issue_ids: list[int]) -> dict[int, set[int]]:
    """Map each of these issues to itself, and each that crashes are still leaving to their goal.

    An OS version is not new to an issue just because its crashes have yet to be moved there.
    """
    heirs = defaultdict(set, {pk: {pk} for pk in issue_ids})
    moves = project.changes.filter(kind=Change.Kind.UPDATE_CRASHES, issue__isnull=False)
    goals = moves.annotate(goal=Coalesce("signature__issue", "trace__signature__issue"))
    for source_id, goal_id in goals.filter(goal__in=issue_ids).values_list("issue", "goal"):
        heirs[source_id].add(goal_id)
    return heirs


def _save_with_serials(project: Project, activities: list[Activity]) -> None:
    if activities:
        serials = project.take_serials(len(activities))
        for activity in activities:
            activity.serial = next(serials)
        Activity.objects.bulk_create(activities)


def _regressions(entries: list[Entry]) -> Iterator[Activity]:
    """Reopen each issue that these crashes show to be back."""
    by_issue = grouped(entries, lambda entry: entry.issue_id)
    for ids in chunked(by_issue):
        for issue in Issue.objects.filter(pk__in=ids, status=Issue.Status.RESOLVED):
            if activity := _first_regression(Family.of(issue), by_issue[issue.pk]):
                yield activity


def _first_regression(family: Family, entries: list[Entry]) -> Activity | None:
    """Of issues that are merged, reopen the one whose fix the crash contradicts."""
    homes = family.homes_of({entry.trace_id for entry in entries})
    for entry in entries:
        resolved = decisions.resolved_for(family, homes[entry.trace_id])
        if resolved and _is_regression(decisions.own_state(resolved), entry):
            decisions.regress(family, resolved)
            text = entry.facts.app_version_label
            return Activity(issue=resolved, kind=Activity.Kind.REGRESSED, text=text)
    return None


def _is_regression(state: decisions.State, entry: Entry) -> bool:
    """A crash from before the fix, or from an app version not known to have it, does not count."""
    happened_at = entry.total.last_seen
    if state.resolved_at and happened_at and happened_at <= state.resolved_at:
        return False
    if not state.resolved_in:
        return True
    possible = entry.facts.candidates or [entry.facts.app_version]
    return all(at_or_after(version, state.resolved_in) for version in possible)


def _new_os_versions(entries: list[Entry], known: set[tuple[str, str]]) -> list[Activity]:
    labels = {
        entry.facts.os_label: entry.issue_id
        for entry in entries
        if entry.facts.os_version and (entry.facts.os_name, entry.facts.os_version) not in known
    }
    return [
        Activity(issue_id=issue_id, kind=Activity.Kind.NEW_OS, text=label)
        for label, issue_id in labels.items()
    ]
