"""Joining issues that are stored already, and letting a joined issue go.

Either may have been announced and triaged. Call these inside `Project.locked`.
"""

from collections.abc import Mapping

from ingest import changes
from ingest.counts.entries import crash_entries
from ingest.issues import decisions, events, match_regressions
from ingest.issues.joins import reconcile
from ingest.issues.triage import log
from ingest.models import Activity, Crash, Issue, Match, Project

_DECISIONS = [Activity.Kind.RESOLVED, Activity.Kind.IGNORED, Activity.Kind.REOPENED]


def join(project: Project, match: Match, anchor: Issue) -> None:
    """Carry out a saved join. The state that hides less wins, as in a merge.

    The exception is an issue that nobody triaged, if a person accepts the join: it follows the
    decisions on the other, as it would have if it had joined on arrival.
    """
    issue, holder = match.issue, anchor.survivor()
    decisions.end_covers_between(issue.family(), holder.family())
    issue.refresh_from_db(fields=["status_covered_by"])
    row = Issue.objects.filter(pk=issue.pk)
    row.update(merged_into=anchor, is_matched=True)
    if _is_untriaged(issue):
        row.update(status_covered_by=anchor)
        has_regressed = _check_for_regression(project, issue, holder)
        if not (match.is_accepted or has_regressed):
            row.update(status_covered_by=issue.status_covered_by_id)
    events.record_match(Issue.objects.get(pk=holder.pk), match)
    reconcile([holder.pk])


def take_followers_along(leaving: Issue) -> None:
    """Before an issue leaves, point at it the signatures that joined only for being like it."""
    if not leaving.is_matched:
        return
    siblings = Match.objects.joined().filter(issue__merged_into=leaving.merged_into_id)
    generation = [leaving.pk]
    while generation:
        following = siblings.filter(other__in=generation, is_accepted=False).exclude(issue=leaving)
        generation = list(following.values_list("issue", flat=True))
        followers = Issue.objects.filter(pk__in=generation)
        covered = followers.filter(status_covered_by=leaving.merged_into_id)
        covered.update(status_covered_by=leaving)
        followers.update(merged_into=leaving)


def announce_if_unheard_of(project: Project, match: Match, leaving: Activity) -> None:
    """Have digests list an issue as new when it leaves the one that it joined on arrival."""
    if match.on_arrival:
        leaving.serial = next(project.take_serials())
        leaving.save(update_fields=["serial"])


def take_apart(project: Project, reasons: Mapping[int, str]) -> None:
    """End the joins with these ids, which symbols have disproved. They may be made again."""
    touched = set()
    for pk, reason in reasons.items():
        if match := Match.objects.joined().filter(pk=pk, issue__is_deleted=False).first():
            touched |= {match.issue_id, match.issue.survivor().pk}
            _take_out(project, match, reason)
    if touched:
        reconcile(touched)


def _take_out(project: Project, match: Match, reason: str) -> None:
    issue, holder = match.issue, match.issue.survivor()
    take_followers_along(issue)
    leaving = set(issue.family())
    match_regressions.withdraw(holder, issue, leaving)
    Issue.objects.filter(pk=issue.pk).update(merged_into=None, is_matched=False)
    decisions.end_covers_between(leaving, holder.family())
    log(holder, Activity.Kind.SEPARATED, None, reason, other=issue)
    left = log(issue, Activity.Kind.SEPARATED, None, reason, other=holder)
    announce_if_unheard_of(project, match, left)
    match.delete()


def _is_untriaged(issue: Issue) -> bool:
    decided = Activity.objects.filter(issue__in=issue.family(), kind__in=_DECISIONS)
    return issue.status == Issue.Status.OPEN and not decided.exists()


def _check_for_regression(project: Project, issue: Issue, holder: Issue) -> bool:
    """Test the fix of `holder` against the latest crashes of `issue`, and tell if it failed."""
    if holder.status != Issue.Status.RESOLVED:
        return False
    latest = issue.crashes.order_by("-occurred_at").values_list("pk", flat=True)
    entries = crash_entries(Crash.objects.filter(pk__in=list(latest[: changes.STEP_ROWS])))
    events.record_regressions(project, [entry._replace(issue_id=holder.pk) for entry in entries])
    return Issue.objects.filter(pk=holder.pk, status=Issue.Status.OPEN).exists()
