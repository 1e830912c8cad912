"""The events of a known issue that digests report: a regression, a new OS version, a join."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models.functions import Coalesce

from ingest.counts.entries import Entry
from ingest.issues import decisions, match_regressions
from ingest.issues.family import Family, home_ids_of
from ingest.models import Activity, Change, Issue, IssueOs, Match, Project
from symbols.base.batches import chunked, grouped


def record(project: Project, entries: list[Entry]) -> None:
    """Call this inside `Project.locked`, before the entries are counted."""
    record_regressions(project, entries)
    activities = []
    by_issue = grouped(entries, lambda entry: entry.issue_id)
    for issue_id, known in _known_os_versions(project, by_issue).items():
        activities += _new_os_versions(by_issue[issue_id], known)
    _save_with_serials(project, activities)


def record_regressions(project: Project, entries: list[Entry]) -> None:
    """Reopen each issue that these crashes show to be back."""
    by_issue = grouped(entries, lambda entry: entry.issue_id)
    for ids in chunked(by_issue):
        for issue in Issue.objects.filter(pk__in=ids, status=Issue.Status.RESOLVED):
            _check_fix(project, issue, by_issue[issue.pk])


def record_join(survivor: Issue, other: Issue) -> None:
    """Record a join that is about to happen, and what the later issue adds to the earlier.

    The events use the later issue's serial, so only subscribers who were not yet told about that
    issue are notified.
    """
    _record_join(survivor, other, Activity(kind=Activity.Kind.JOINED))


def record_match(survivor: Issue, match: Match) -> None:
    """Do the same for a stored issue that is about to join by the likeness of its stack."""
    activity = Activity(kind=Activity.Kind.MATCHED, text=match.reason, actor_id=match.actor_id)
    _record_join(survivor, match.issue, activity, may_reopen=not match.is_accepted)


def _record_join(
    survivor: Issue, other: Issue, activity: Activity, *, may_reopen: bool = True
) -> None:
    earlier, later = sorted((survivor, other), key=lambda issue: issue.serial)
    if may_reopen and earlier.status != Issue.Status.OPEN and later.status == Issue.Status.OPEN:
        activity.serial = later.serial
    activity.issue, activity.other = survivor, other
    activity.save()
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


def _check_fix(project: Project, survivor: Issue, entries: list[Entry]) -> None:
    """Of issues that are merged, reopen the one whose fix a crash contradicts."""
    home_ids = home_ids_of({entry.trace_id for entry in entries})
    family = Family.around(survivor, home_ids.values())
    for entry in entries:
        home = family.members.get(home_ids[entry.trace_id], survivor)
        resolved = decisions.resolved_for(family, home)
        if resolved and decisions.own_state(resolved).is_contradicted_by(entry):
            activity = resolved.activities.create(
                kind=Activity.Kind.REGRESSED,
                text=entry.facts.app_version_label,
                serial=next(project.take_serials()),
            )
            match_regressions.note(family, home, resolved, activity)
            whole = Family.of(survivor)
            decisions.regress(whole, whole.members[resolved.pk])
            return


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
