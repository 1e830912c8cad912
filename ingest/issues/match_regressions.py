"""Regressions that a joined signature caused, which are withdrawn if it was another bug after all.

Call these inside `Project.locked`.
"""

from collections.abc import Collection

from ingest.counts.entries import Entry, crash_entries, tally_entries
from ingest.issues import decisions
from ingest.issues.family import Family, home_ids_of
from ingest.models import Activity, Change, Crash, Issue, Match, MatchRegression, Tally

#: With more crashes than this since the fix, a regression is not looked into, and stays.
MAX_CHECKED = 2000
_STATUS_CHANGES = [
    Activity.Kind.RESOLVED,
    Activity.Kind.IGNORED,
    Activity.Kind.REOPENED,
    Activity.Kind.REGRESSED,
]


def note(family: Family, home: Issue, resolved: Issue, regression: Activity) -> None:
    """Keep the fix that a crash of `home` is about to undo, if a match brought that crash here."""
    if match := _nearest_match(family, home):
        fix = decisions.own_state(resolved)
        MatchRegression.objects.create(
            match=match,
            activity=regression,
            resolved_at=fix.resolved_at,
            resolved_in=fix.resolved_in,
            decided_while_weak=resolved.decided_while_weak,
        )


def withdraw(holder: Issue, issue: Issue, leaving: Collection[int]) -> None:
    """Before `issue` leaves with its family, resolve again what only their crashes reopened."""
    caused = MatchRegression.objects.filter(match__issue__in=leaving)
    caused = caused.exclude(activity__issue__in=leaving)
    regression = caused.order_by("activity").last()
    if regression:
        family = Family.of(holder)
        changes = Activity.objects.filter(issue__in=family.members, kind__in=_STATUS_CHANGES)
        if not changes.filter(pk__gt=regression.activity_id).exists():
            _look_into(regression, family, issue, leaving)
    caused.delete()


def _look_into(
    regression: MatchRegression, family: Family, issue: Issue, leaving: Collection[int]
) -> None:
    fix = decisions.State(Issue.Status.RESOLVED, regression.resolved_at, regression.resolved_in)
    entries = _since_fix(family.survivor, regression)
    if entries is None:
        _log(family, f"Still open, though {issue.short_id} reopened it: check that it is back")
        return
    home_ids = home_ids_of({each.trace_id for each in entries if fix.is_contradicted_by(each)})
    staying = sorted(family.members.keys() & set(home_ids.values()) - set(leaving))
    if staying:
        _log(family, f"Still open: {issue.short_id} reopened it, but other crashes are back too")
        _pass_on(regression, family, family.members[staying[0]])
        return
    resolved = family.members[regression.activity.issue_id]
    decisions.restore_fix(family, resolved, fix, decided_while_weak=regression.decided_while_weak)
    regression.activity.delete()
    _log(family, f"Back to {fix}: only the crashes of {issue.short_id} had reopened it")


def _since_fix(holder: Issue, regression: MatchRegression) -> list[Entry] | None:
    """Return the issue's crashes since the fix, or None if they cannot all be looked at."""
    moves = Change.objects.filter(project=holder.project_id, kind=Change.Kind.UPDATE_CRASHES)
    if moves.filter(signature__issue=holder).exists() or not regression.resolved_at:
        return None
    crashes = holder.crashes.filter(occurred_at__gt=regression.resolved_at)
    pruned = Tally.objects.filter(issue=holder, pruned__gt=0, last_seen__gt=regression.resolved_at)
    crash_ids = list(crashes.values_list("pk", flat=True)[: MAX_CHECKED + 1])
    tally_ids = list(pruned.values_list("pk", flat=True)[: MAX_CHECKED + 1])
    if len(crash_ids) + len(tally_ids) > MAX_CHECKED:
        return None
    return [
        *crash_entries(Crash.objects.filter(pk__in=crash_ids)),
        *tally_entries(Tally.objects.filter(pk__in=tally_ids)),
    ]


def _pass_on(regression: MatchRegression, family: Family, home: Issue) -> None:
    """The crashes that keep the issue open may have been joined too, and may leave in turn."""
    if match := _nearest_match(family, home):
        regression.match = match
        regression.save(update_fields=["match"])


def _nearest_match(family: Family, member: Issue) -> Match | None:
    while member.merged_into_id and not member.is_matched:
        member = family.members[member.merged_into_id]
    return Match.objects.joined().filter(issue=member).first() if member.is_matched else None


def _log(family: Family, text: str) -> None:
    family.survivor.activities.create(kind=Activity.Kind.ADJUSTED, text=text)
