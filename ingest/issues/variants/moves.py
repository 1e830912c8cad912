"""The changes that move stored traces into a split, and back. They run inside `Project.locked`."""

from collections.abc import Collection, Iterable

from django.db.models import Q, QuerySet

from ingest import changes
from ingest.index.entries import follow_traces
from ingest.issues.joins import reconcile
from ingest.issues.regroup import start_moving_crashes, tidy_signature
from ingest.issues.variant_routes import signature_within
from ingest.issues.variants.listing import has_other_variants, traces_of
from ingest.models import Change, FormerHome, Issue, Project, Signature, Split, Trace
from symbols.base.batches import grouped

#: Each may have a signature of its own, which takes some ten queries.
STEP_TRACES = 20


def pending(project_id: int) -> QuerySet[Change]:
    return Change.objects.filter(project=project_id, kind=Change.Kind.SPLIT)


def start(split: Split) -> Change:
    under_way = pending(split.project_id).filter(issue=split.issue_id, due_at__isnull=False)
    return under_way.first() or Change.start(
        split.project_id, Change.Kind.SPLIT, issue_id=split.issue_id
    )


def collect_strays(project: Project, trace_ids: Collection[int]) -> None:
    """After these traces were signed again, move whatever is now at a site that was split off."""
    splits = project.splits.in_force()
    if not splits.exists():
        return
    variant_ids = Trace.objects.filter(pk__in=trace_ids).values("variant")
    for split in splits.filter(variants__in=variant_ids).distinct():
        if _to_take(split).exists():
            start(split)


def collect_joined(source: Issue) -> None:
    """After an issue joined this one, move what it has at the sites that were split off."""
    for split in Split.objects.in_force().filter(source__in=source.family()):
        if _to_take(split).exists():
            start(split)


def step(project: Project, change: Change) -> bool:
    """It needs no cursor, since a trace that has moved is not found again."""
    split = Split.objects.filter(issue=change.issue_id, issue__is_deleted=False).first()
    if not split:
        return True
    return _give_some_back(project, split) if split.is_undone else take_some(project, split)


def take_some(project: Project, split: Split) -> bool:
    """Move some traces from the source to the new issue, and tell whether that was all."""
    traces = _next_traces(_to_take(split))
    _take(project, split, traces)
    return len(traces) < STEP_TRACES


def take_new(project: Project, split: Split, trace: Trace) -> None:
    """Move a new trace, whose signature has just joined the source, before it has a crash."""
    _take(project, split, [trace])
    trace.signature = Signature.objects.get(traces=trace)


def _take(project: Project, split: Split, traces: list[Trace]) -> None:
    FormerHome.objects.filter(split=split, trace__in=traces).delete()
    FormerHome.objects.bulk_create(
        FormerHome(
            split=split,
            trace=trace,
            home_id=trace.effective_home_id,
            within_id=trace.signature.split_id,
        )
        for trace in traces
    )
    for source, own in grouped(traces, lambda trace: trace.signature).items():
        _move(own, signature_within(split, source, split.issue), split.issue)
        _hold_joins(split, source, {trace.effective_home_id for trace in own})
    _settle(project, traces)


def _to_take(split: Split) -> QuerySet[Trace]:
    """Return the source's traces at the split's sites, unless they are all that it has."""
    source = split.live_source and split.live_source.survivor()
    if not source or source == split.issue.survivor():
        return Trace.objects.none()
    variant_ids = list(split.variants.values_list("pk", flat=True))
    if not has_other_variants(source, variant_ids):
        return Trace.objects.none()
    return traces_of(source).filter(variant__in=variant_ids)


def _hold_joins(split: Split, signature: Signature, home_ids: set[int]) -> None:
    """Keep the source whole, though a member has lost the last trace that joined it."""
    remaining = Trace.objects.filter(signature=signature)
    gone = [pk for pk in home_ids if not remaining.filter(signature.with_home(pk)).exists()]
    joined = Issue.objects.filter(Q(pk__in=gone) | Q(merged_into__in=gone), is_joined=True)
    if ids := list(joined.values_list("pk", flat=True)):
        joined.update(is_joined=False)
        split.held_joins += ids
        split.save(update_fields=["held_joins"])


def _give_some_back(project: Project, split: Split) -> bool:
    source = split.live_source
    if not source:
        return True
    if traces := _next_traces(Trace.objects.filter(signature__in=split.signatures.values("pk"))):
        formers = split.former_homes.filter(trace__in=traces).select_related("home", "within")
        # A member that has left the source since may be on its way to deletion.
        by_trace = {former.trace_id: former for former in formers if not former.home.is_deleted}
        for trace in sorted(traces, key=lambda trace: trace.pk not in by_trace):
            _give_back(trace, split, source, by_trace.get(trace.pk))
        formers.delete()
        _settle(project, traces)
        return False
    if formers_left := list(split.former_homes.all()[: changes.STEP_ROWS]):
        _pass_on(formers_left)
        return False
    _end(split, source)
    return True


def _give_back(trace: Trace, split: Split, source: Issue, former: FormerHome | None) -> None:
    within = former.within if former else split.parent
    within = within if within and not within.is_undone else None
    home = former.home if former else trace.home or trace.signature.home
    if not former and home == split.issue:  # It came after the split.
        target = signature_within(within, trace.signature, source)
        _move([trace], target, target.home)
    else:
        _move([trace], signature_within(within, trace.signature, home), home)


def _pass_on(formers: list[FormerHome]) -> None:
    """These traces were split off again. Undoing that is to take them all the way back."""
    for former in formers:
        former.delete()
        split_id = Trace.objects.values_list("signature__split", flat=True).get(pk=former.trace_id)
        if split_id:
            FormerHome.objects.update_or_create(
                split_id=split_id,
                trace_id=former.trace_id,
                defaults={"home_id": former.home_id, "within_id": former.within_id},
            )


def _end(split: Split, source: Issue) -> None:
    held = Issue.objects.filter(pk__in=split.held_joins, merged_by_hand=False, is_matched=False)
    children = Split.objects.filter(parent=split)
    if child := children.in_force().last():  # It may have the traces that joined them.
        child.held_joins += split.held_joins
        child.save(update_fields=["held_joins"])
    else:
        held.exclude(merged_into=None).update(is_joined=True)
    children.update(parent=split.parent, source=source)
    split.signatures.all().delete()
    split.delete()
    reconcile([source.pk])


def _next_traces(traces: QuerySet[Trace]) -> list[Trace]:
    ids = list(traces.order_by().values_list("pk", flat=True)[:STEP_TRACES])
    rows = Trace.objects.filter(pk__in=ids).select_related("signature")
    return list(rows.only("home", "signature").order_by("pk"))


def _move(traces: Iterable[Trace], target: Signature, home: Issue) -> None:
    rows = Trace.objects.filter(pk__in=[trace.pk for trace in traces])
    rows.update(signature=target, home=None if home.pk == target.home_id else home)


def _settle(project: Project, moved: list[Trace]) -> None:
    """Take traces as they were loaded before they moved."""
    old_issues = {trace.pk: trace.signature.issue_id for trace in moved}
    sources = {trace.signature for trace in moved}
    targets = list(Signature.objects.filter(traces__in=moved).distinct())
    for source in sources:
        tidy_signature(source)
    follow_traces(project, [signature.pk for signature in (*sources, *targets)])
    reconcile([*old_issues.values(), *(target.issue_id for target in targets)])
    start_moving_crashes(old_issues)
