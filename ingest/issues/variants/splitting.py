"""Splitting variants off an issue, and undoing that. Pages and the API share these."""

from collections.abc import Collection
from dataclasses import asdict

from django.db.models import Q, QuerySet

from ingest import changes
from ingest.issues import decisions, update_crashes
from ingest.issues.family import survivor_ids
from ingest.issues.joins import reconcile
from ingest.issues.refusals import keep_apart
from ingest.issues.signals import split_off
from ingest.issues.triage import Actor, TriageError, log, refuse_merged
from ingest.issues.variants import moves
from ingest.issues.variants.listing import has_other_variants, traces_of
from ingest.models import Activity, Change, Issue, Match, Project, Split, Variant

MAX_CHOSEN = 100
#: The history names this many of the sites.
MAX_NAMED = 3


class ChoiceError(TriageError):
    """The variants that were chosen cannot be split off that issue."""


def split(
    issue: Issue, variant_ids: Collection[int], actor: Actor, *, exact: bool = False
) -> Issue:
    """Make some variants a new issue, with the status, assignee and filings that `issue` shows.

    An issue that was merged away stands for its survivor, or with `exact` is refused.
    """
    with Project.locked(issue.project_id) as project:
        if exact:
            refuse_merged([issue])
        source = Issue.objects.get(pk=issue.pk).survivor()
        variants = _chosen(source, set(variant_ids))
        Issue.objects.filter(pk=source.pk).update(announced_as=source.serial)
        part = _new_issue(project, source)
        made = project.splits.create(issue=part, source=source, parent=_split_that_made(source))
        made.variants.set(variants)
        keep_apart(part, source, actor)
        log(source, Activity.Kind.SPLIT_TO, actor, _named(variants), other=part)
        log(part, Activity.Kind.SPLIT_OFF, actor, _named(variants), other=source)
        # At once, so that the new issue is never without a stack.
        is_done = moves.take_some(project, made)
        started = [] if is_done else [moves.start(made)]
    return _after_head_start(started, part)


def unsplit(part: Issue, actor: Actor) -> Issue:
    """Give the crashes of an issue that was split off back, and return the issue that has them."""
    with Project.locked(part.project_id):
        made = _undoable(Issue.objects.get(pk=part.pk))
        assert made.source  # `_undoable` has checked it.
        part, source = made.issue, made.source.survivor()
        Split.objects.filter(pk=made.pk).update(is_undone=True)
        Match.objects.refused().filter(issue=part, other=made.source).delete()
        if part.survivor() != source:
            Issue.objects.filter(pk=part.pk).update(merged_into=source, is_joined=False)
        Issue.objects.filter(pk=part.pk, merged_into__isnull=False).update(merged_by_hand=False)
        log(source, Activity.Kind.UNSPLIT, actor, other=part)
        reconcile([source.pk, part.survivor().pk])
        change = moves.start(made)
    return _after_head_start([change], source)


def splits_of(survivor: Issue) -> QuerySet[Split]:
    """Return the splits that made this issue or were made of it, oldest first."""
    family = survivor.family()
    splits = Split.objects.in_force().filter(source__is_deleted=False)
    either_side = splits.filter(Q(issue__in=family) | Q(source__in=family))
    return either_side.select_related("issue__project", "source__project").order_by("pk")


def split_apart_from(survivor: Issue) -> set[int]:
    """Return the ids of the issues on the other side of this one's splits. None redirects."""
    sides = {pk for pair in splits_of(survivor).values_list("issue", "source") for pk in pair}
    return set(survivor_ids(sides).values()) - {survivor.pk}


def refuse_while_splitting(survivor: Issue) -> None:
    """Deleting it now would take along crashes that are yet to leave."""
    under_way = moves.pending(survivor.project_id).filter(due_at__isnull=False)
    if under_way.filter(issue__split__source__in=survivor.family()).exists():
        raise TriageError(f"{survivor.short_id} is still being split. Try again when that is done.")


def _chosen(source: Issue, variant_ids: set[int]) -> list[Variant]:
    if not variant_ids:
        raise ChoiceError("Choose at least one crash site to split off.")
    if len(variant_ids) > MAX_CHOSEN:
        raise ChoiceError(f"Choose at most {MAX_CHOSEN} crash sites at a time.")
    for pk in sorted(variant_ids):
        if not traces_of(source).filter(variant=pk).exists():
            raise ChoiceError(
                f"{source.short_id} has no crash site with the id {pk} that can be split off."
                " It may have been split off already."
            )
    if not has_other_variants(source, variant_ids):
        raise ChoiceError(
            f"That would leave {source.short_id} empty. Leave it at least one crash site."
        )
    return list(Variant.objects.filter(pk__in=variant_ids).order_by("pk"))


def _new_issue(project: Project, source: Issue) -> Issue:
    part = Issue.objects.create(
        project=project,
        number=next(project.take_issue_numbers()),
        created_at=source.created_at,
        serial=source.serial,
        announced_as=source.serial,
        title=source.title,
        **asdict(decisions.shown_state(source)),
        decided_while_weak=source.decided_while_weak,
        assignee_id=source.assignee_id,
        # If the split is undone, these copies add nothing to the source's decisions.
        status_covered_by=source,
        assignee_covered_by=source,
    )
    split_off.send(Issue, home=source, part=part)
    return part


def _split_that_made(source: Issue) -> Split | None:
    family = source.family()
    return Split.objects.in_force().filter(issue__in=family).exclude(source__in=family).first()


def _named(variants: list[Variant]) -> str:
    titles = [variant.title for variant in variants[:MAX_NAMED]]
    if more := len(variants[MAX_NAMED:]):
        titles.append(f"and {more} more")
    return "; ".join(titles)


def _undoable(part: Issue) -> Split:
    made = Split.objects.in_force().filter(issue=part).first()
    if not made:
        raise TriageError(f"{part.short_id} was not split off another issue, or is back in it.")
    if not made.live_source:
        raise TriageError(f"The issue that {part.short_id} was split off has been deleted.")
    is_elsewhere = part.survivor() != made.live_source.survivor()
    if is_elsewhere and (part.merged_by_hand or part.is_matched):
        holder = part.survivor().short_id
        raise TriageError(f"{part.short_id} is part of {holder} now. Take it out of that first.")
    return made


def _after_head_start(started: list[Change], issue: Issue) -> Issue:
    """Return the issue with what a head start can move. A worker moves the rest."""
    changes.advance(started, moves.step)
    crash_moves = update_crashes.pending(issue.project_id).filter(
        Q(trace__signature__issue=issue) | Q(signature__issue=issue)
    )
    changes.advance(crash_moves, update_crashes.step)
    return Issue.objects.get(pk=issue.pk).survivor()
