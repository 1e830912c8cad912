"""Merging issues by hand, and taking apart those that a person or regrouping put together."""

from collections.abc import Collection

from ingest import changes
from ingest.index.entries import follow_traces
from ingest.issues import decisions, stored_matches, update_crashes
from ingest.issues.family import Family
from ingest.issues.joins import homes_by_signature, reconcile
from ingest.issues.parts import returned_parts
from ingest.issues.refusals import keep_apart, refuse
from ingest.issues.regroup import tidy_signature
from ingest.issues.triage import Actor, TriageError, log, refuse_merged
from ingest.models import Activity, Issue, Match, Project, Signature


def merge(target: Issue, others: Collection[Issue], actor: Actor, *, exact: bool = False) -> Issue:
    """Move the crashes of `others` into `target`. `unmerge` undoes it.

    An issue that was merged away stands for its survivor, or with `exact` is refused.
    """
    with Project.locked(target.project_id):
        if exact:
            refuse_merged([target, *others])
        target = Issue.objects.get(pk=target.pk).survivor()
        sources = {Issue.objects.get(pk=other.pk).survivor() for other in others} - {target}
        if not sources:
            raise TriageError("Choose at least two different issues to merge.")
        if any(source.project_id != target.project_id for source in sources):
            raise TriageError("Only issues of one project can be merged.")
        together = target.family()
        for source in sorted(sources, key=lambda source: source.pk):
            arriving = source.family()
            decisions.end_covers_between(arriving, together)
            together += arriving
            Issue.objects.filter(pk=source.pk).update(merged_into=target, merged_by_hand=True)
            log(target, Activity.Kind.MERGED, actor, other=source)
        reconcile([target.pk])
    return move_crashes_into(target)


def unmerge(merged: Issue, actor: Actor) -> Issue:
    """Give an issue that was merged or joined its crashes and decisions back, and return it."""
    with Project.locked(merged.project_id):
        merged = take_out(merged, actor)
    return move_crashes_into(merged)


def take_out(merged: Issue, actor: Actor) -> Issue:
    """Do the part of `unmerge` that needs `Project.locked`."""
    merged = Issue.objects.get(pk=merged.pk)
    holder = merged.survivor()
    if holder == merged:
        raise TriageError(f"{merged.short_id} is not merged into another issue.")
    stored_matches.take_followers_along(merged)
    _part_signatures(merged, holder)
    stored_matches.detach(merged, holder)
    log(holder, Activity.Kind.UNMERGED, actor, other=merged)
    left = log(merged, Activity.Kind.UNMERGED, actor, "from", other=holder)
    if match := Match.objects.joined().filter(issue=merged).first():
        refuse(match, actor)
        stored_matches.announce_if_unheard_of(merged.project, match, left)
    keep_apart(merged, holder, actor)
    reconcile([holder.pk, merged.pk])
    return merged


def undoable(survivor: Issue) -> list[Issue]:
    """Return the issues that were merged or joined into this one, oldest first."""
    family = Family.of(survivor)
    parts = set(returned_parts(family))
    members = [member for member in family.members.values() if member not in parts]
    return [member for member in members if member.merged_by_hand or member.is_joined]


def move_crashes_into(issue: Issue) -> Issue:
    """Return the issue with what a head start can move. A worker moves the rest."""
    moves = update_crashes.pending(issue.project_id).filter(signature__issue=issue)
    changes.advance(moves, update_crashes.step)
    return Issue.objects.get(pk=issue.pk)


def _part_signatures(merged: Issue, holder: Issue) -> None:
    """Where issues that leave share a signature with ones that stay, give them their own."""
    leaving = set(merged.family())
    signatures = holder.signatures.in_bulk()
    homes = homes_by_signature(list(signatures.values()), holder.family())
    if all(ids.isdisjoint(leaving) for ids in homes.values()):
        raise TriageError(
            f"{merged.short_id} has no crashes of its own left to take out of {holder.short_id}."
        )
    if all(ids <= leaving for ids in homes.values()):
        raise TriageError(f"{holder.short_id} would be left with no crashes.")
    for pk, ids in homes.items():
        if ids & leaving and ids - leaving:
            _move_apart(signatures[pk], ids & leaving, f"{pk}-{merged.pk}")


def _move_apart(shared: Signature, home_ids: set[int], ending: str) -> None:
    key = f"{shared.signed_key}-{ending}"
    copied = {name: getattr(shared, name) for name in ("issue_id", "title", "weak", "provisional")}
    apart, _ = Signature.objects.get_or_create(
        project_id=shared.project_id,
        key=key,
        defaults={"home_id": min(home_ids), "separated_from": shared.signed_key, **copied},
    )
    for home in Issue.objects.filter(pk__in=home_ids):
        home.separate_keys[shared.signed_key] = key
        home.save(update_fields=["separate_keys"])
        shared.traces.filter(shared.with_home(home.pk)).update(signature=apart, home=home)
    tidy_signature(shared)
    follow_traces(shared.project, [shared.pk, apart.pk])
