"""The status and assignee that an issue shows while others are merged into it.

Each issue keeps its own, so taking issues apart restores them. The survivor shows the status that
hides least, and its own assignee or else a member's. A decision made on the survivor covers the
members of that moment, whose own then do not count while they are together.

Call these inside `Project.locked`.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from django.utils import timezone

from ingest.counts.entries import Entry
from ingest.issues.family import Family
from ingest.issues.parts import returned_parts
from ingest.models import Activity, Issue
from ingest.versions import at_or_after

_LEAST_HIDDEN_FIRST: list[str] = [Issue.Status.OPEN, Issue.Status.RESOLVED, Issue.Status.IGNORED]


@dataclass(frozen=True)
class State:
    status: str = Issue.Status.OPEN
    resolved_at: datetime | None = None
    resolved_in: str = ""
    regressed_at: datetime | None = None

    def __str__(self) -> str:
        version = f" in {self.resolved_in}" if self.resolved_in else ""
        return f"{self.status}{version}"

    def is_contradicted_by(self, entry: Entry) -> bool:
        """A crash from before the fix, or from an app version not known to have it, is no sign."""
        happened_at = entry.total.last_seen
        if self.resolved_at and happened_at and happened_at <= self.resolved_at:
            return False
        if not self.resolved_in:
            return True
        possible = entry.facts.candidates or [entry.facts.app_version]
        return all(at_or_after(version, self.resolved_in) for version in possible)


def shown_state(issue: Issue) -> State:
    return State(issue.status, issue.resolved_at, issue.resolved_in, issue.regressed_at)


def own_state(issue: Issue) -> State:
    if issue.own_status:
        return State(issue.own_status, issue.own_resolved_at, issue.own_resolved_in)
    return shown_state(issue)


def decide_status(survivor: Issue, state: State) -> None:
    """Store a person's decision, which covers all that the issue holds."""
    family = Family.of(survivor)
    parts = returned_parts(family)
    _cover(family, survivor, "status_covered_by", _with_a_status_that_counts(family) + parts)
    has_specific_signature = survivor.signatures.filter(weak=False).exists()
    for issue in (survivor, *parts):
        _save(issue, decided_while_weak=not has_specific_signature, **_columns(state, state))


def decide_assignee(survivor: Issue, assignee_id: int | None) -> None:
    """Store a person's decision, which covers all that the issue holds."""
    family = Family.of(survivor)
    parts = returned_parts(family)
    _cover(family, survivor, "assignee_covered_by", _with_an_assignee_that_counts(family) + parts)
    for issue in (survivor, *parts):
        _save(issue, assignee_id=assignee_id, borrows_assignee=False)


def end_covers_between(first: Collection[int], second: Collection[int]) -> None:
    """Let no earlier decision on one of these sets of issues cover an issue of the other.

    Or an open issue that is merged again into one that was ignored with it would stay hidden.
    """
    for column in ("status_covered_by", "assignee_covered_by"):
        for covered, covering in ((first, second), (second, first)):
            issues = Issue.objects.filter(pk__in=covered, **{f"{column}__in": covering})
            issues.update(**{column: None})


def decided_for(family: Family, home: Issue) -> Issue:
    """Return the member whose own status applies to the crashes of `home`."""
    while covering := _covering(family, home):
        home = covering
    return home


def resolved_for(family: Family, home: Issue) -> Issue | None:
    """In a family that shows as resolved, return the member whose fix `home`'s crashes test."""
    decided = decided_for(family, home)
    if not _holds(family, decided):
        return _least_hidden(family)
    return decided if own_state(decided).status == Issue.Status.RESOLVED else None


def is_ignored(family: Family, home: Issue) -> bool:
    """Tell whether new crashes of `home` would go unnoticed, whatever their app version."""
    if family.survivor.status == Issue.Status.RESOLVED:
        return resolved_for(family, home) is None
    return family.survivor.status == Issue.Status.IGNORED


def regress(family: Family, resolved: Issue) -> None:
    """Reopen a member, and so its family."""
    state = State(regressed_at=timezone.now())
    _cover(family, resolved, "status_covered_by", [])
    _save(resolved, decided_while_weak=False, **_columns(state, state))
    for part in returned_parts(family):
        if part.status_covered_by_id == resolved.pk:
            _save(part, decided_while_weak=False, **_columns(state, state))
    _save(family.survivor, **_columns(own_state(family.survivor), state))


def restore_fix(family: Family, member: Issue, fix: State, *, decided_while_weak: bool) -> None:
    """Undo `regress`. The survivor shows the fix until `update_shown` finds an open member."""
    parts = [part for part in returned_parts(family) if part.status_covered_by_id == member.pk]
    for issue in (member, *parts):
        _save(issue, decided_while_weak=decided_while_weak, **_columns(fix, fix))
    if family.survivor.own_status:
        _save(family.survivor, **_columns(own_state(family.survivor), fix))


def update_shown(family: Family) -> None:
    """Give the survivor what it should show now, and say in its history what that changed."""
    _update_status(family)
    _update_assignee(family)


def _update_status(family: Family) -> None:
    survivor, source = family.survivor, _least_hidden(family)
    before = shown_state(survivor)
    state = own_state(source) if source else State()
    _save(survivor, **_columns(own_state(survivor), state))
    if str(state) == str(before):
        return
    if not source:
        _log(survivor, f"Open: it was {before} while its stack was too vague to be one bug")
    elif source is survivor:
        _log(survivor, f"Back to {state}")
    else:
        _log(survivor, f"Changed from {before} to {state}", source)


def _update_assignee(family: Family) -> None:
    survivor = family.survivor
    before = survivor.assignee_id
    source = next(iter(_with_an_assignee_that_counts(family)), survivor)
    _save(survivor, assignee_id=_own_assignee_id(source), borrows_assignee=source is not survivor)
    if survivor.assignee_id == before:
        return
    if source is survivor:
        _log(survivor, "Back to unassigned")
    else:
        _log(survivor, f"Assigned to {source.assignee}", source)


def _least_hidden(family: Family) -> Issue | None:
    def how_hidden(member: Issue) -> int:
        return _LEAST_HIDDEN_FIRST.index(member.own_status or member.status)

    return min(_with_a_status_that_counts(family), key=how_hidden, default=None)


def _with_a_status_that_counts(family: Family) -> list[Issue]:
    members = family.members.values()
    return [each for each in members if _holds(family, each) and not _covering(family, each)]


def _with_an_assignee_that_counts(family: Family) -> list[Issue]:
    found = []
    for member in family.members.values():
        is_covered = member.assignee_covered_by_id in family.members
        if _own_assignee_id(member) and (member is family.survivor or not is_covered):
            found.append(member)
    return found


def _covering(family: Family, member: Issue) -> Issue | None:
    if member is family.survivor or member.status_covered_by_id not in family.members:
        return None
    covering = family.members[member.status_covered_by_id]
    return covering if _holds(family, covering) else None


def _holds(family: Family, member: Issue) -> bool:
    """Resolving or ignoring vague stacks says nothing about a bug that emerges from them."""
    if not member.decided_while_weak or own_state(member).status == Issue.Status.OPEN:
        return True
    return family.has_weak_signature


def _own_assignee_id(issue: Issue) -> int | None:
    return None if issue.borrows_assignee else issue.assignee_id


def _cover(family: Family, issue: Issue, column: str, members: list[Issue]) -> None:
    """Make an issue's new decision cover these members too, and no issue that has left."""
    outsiders = Issue.objects.filter(**{column: issue}).exclude(pk__in=family.members)
    outsiders.update(**{column: None})
    covered = [member.pk for member in members if member != issue]
    Issue.objects.filter(pk__in=covered).update(**{column: issue})
    _save(issue, **{f"{column}_id": None})


def _columns(own: State, shown: State) -> dict[str, object]:
    """An open issue always shows as open, so only a resolved or ignored one sets its own aside."""
    is_set_aside = own.status != Issue.Status.OPEN and own != shown
    aside = own if is_set_aside else replace(State(), status="")
    return {
        "status": shown.status,
        "resolved_at": shown.resolved_at,
        "resolved_in": shown.resolved_in,
        "regressed_at": shown.regressed_at,
        "own_status": aside.status,
        "own_resolved_at": aside.resolved_at,
        "own_resolved_in": aside.resolved_in,
    }


def _save(issue: Issue, **columns: object) -> None:
    changed = [name for name, value in columns.items() if getattr(issue, name) != value]
    for name in changed:
        setattr(issue, name, columns[name])
    if changed:
        issue.save(update_fields=changed)


def _log(issue: Issue, text: str, other: Issue | None = None) -> None:
    issue.activities.create(kind=Activity.Kind.ADJUSTED, text=text, other=other)
