"""Moving traces to the signatures that they have now, without losing what people decided.

`splits` says which issue each trace takes along, and `joins` which issues are then one.

Call these inside `Project.locked`. They start the changes that move the stored crashes.
"""

from collections.abc import Iterable, Mapping

from django.db.models import Exists, OuterRef, Q

from ingest.grouping import ComputedSignature
from ingest.index.entries import follow_traces
from ingest.issues.joins import reconcile
from ingest.issues.refusals import KeptApart
from ingest.issues.splits import Division, Part
from ingest.issues.titles import update_titles
from ingest.issues.upgrades import UpgradeGuard
from ingest.issues.variant_routes import signature_within, splits_after_regrouping
from ingest.models import Change, Issue, Project, Signature, Split, Tally, Trace
from symbols.base.batches import chunked


def find_signatures(project: Project, keys: Iterable[str]) -> dict[str, Signature]:
    """Find where new traces go. A separated signature takes them once the shared one is gone."""
    found = {}
    signatures = Signature.objects.filter(project=project)
    for chunk in chunked(keys):
        for signature in signatures.filter(key__in=chunk):
            found[signature.key] = signature
        missing = [key for key in chunk if key not in found]
        separated = signatures.filter(separated_from__in=missing).order_by("pk")
        for signature in separated.filter(Q(split=None) | Q(split__source__is_deleted=False)):
            found.setdefault(signature.separated_from, signature)
    return found


def new_signature(signed: ComputedSignature, issue: Issue) -> Signature:
    return Signature(
        project_id=issue.project_id,
        key=signed.key,
        issue=issue,
        home=issue,
        title=signed.title,
        weak=signed.weak,
        provisional=signed.provisional,
    )


def regroup(project: Project, signed: Mapping[int, ComputedSignature], now: list[int]) -> None:
    """Regroup the traces `now`, out of a batch whose new signatures are given by trace id."""
    old_issues, unmoved = {}, {}
    traces = Trace.objects.filter(pk__in=now, signature__issue__is_deleted=False)
    for trace in traces.select_related("signature").only("signature"):
        if signed[trace.pk].key == trace.signature.signed_key:
            unmoved[trace.signature] = signed[trace.pk]
        else:
            old_issues[trace.pk] = trace.signature.issue_id
    if unmoved:
        _update_signatures(unmoved)
    if old_issues:
        _move_traces(project, signed, old_issues)


def _update_signatures(signed: Mapping[Signature, ComputedSignature]) -> None:
    """Under other rules, the same key may have another title, and be weak or no longer so."""
    reweighed = set()
    for signature, computed in signed.items():
        Signature.objects.filter(pk=signature.pk).update(title=computed.title, weak=computed.weak)
        if signature.weak != computed.weak:
            reweighed.add(signature.issue_id)
    update_titles({signature.issue_id for signature in signed})
    if reweighed:
        reconcile(reweighed)


def _move_traces(
    project: Project, signed: Mapping[int, ComputedSignature], old_issues: Mapping[int, int]
) -> None:
    """Take the traces that move, each with the id of the issue that it is in."""
    moving = set(old_issues)
    sources = list(Signature.objects.filter(traces__in=moving).distinct().order_by("pk"))
    new_keys = {pk: signature.key for pk, signature in signed.items()}
    splits = splits_after_regrouping(project, signed)
    new_keys |= {pk: split.key_for(signed[pk].key) for pk, split in splits.items()}
    parts, new_issues = [], []
    for source in sources:
        division = Division(project, source, new_keys, moving)
        parts += division.run()
        new_issues += division.new_issues

    touched = {*old_issues.values(), *(issue.pk for issue in new_issues)}
    targets = []
    kept_apart, upgrade = KeptApart(project), UpgradeGuard(moving, new_issues)
    for part in parts:
        first = part.trace_ids[0]
        if split := splits.get(first):
            target = _signature_in_split(signed[first], part, split)
        else:
            target = _signature_for(signed[first], part, kept_apart, upgrade)
        targets.append(target)
        touched.add(target.issue_id)
        home = None if part.home.pk == target.home_id else part.home
        ids = moving.intersection(part.trace_ids)
        Trace.objects.filter(pk__in=ids).update(signature=target, home=home)
    for source in sources:
        tidy_signature(source)
    follow_traces(project, [signature.pk for signature in sources + targets])
    reconcile(touched)
    upgrade.suggest_joins()
    start_moving_crashes(old_issues)


def _signature_in_split(signed: ComputedSignature, part: Part, split: Split) -> Signature:
    """An issue that arrives from outside the split is joined to the one that was split off."""
    is_inside = Trace.objects.filter(pk__in=part.trace_ids, signature__split=split).exists()
    return signature_within(split, signed, part.home if is_inside else split.issue)


def _signature_for(
    signed: ComputedSignature, part: Part, kept_apart: KeptApart, upgrade: UpgradeGuard
) -> Signature:
    home = part.home
    key = home.separate_keys.get(signed.key, signed.key)
    signature = Signature.objects.filter(project=home.project_id, key=key).first()
    if signature and not (upgrade.admits(part, signature) and kept_apart.admits(home, signature)):
        key = home.separate_keys[signed.key] = f"{signed.key}-{signature.pk}-{home.pk}"
        home.save(update_fields=["separate_keys"])
        signature = None
    if not signature:
        signature = new_signature(signed, home.survivor())
        signature.key, signature.home = key, home
        signature.separated_from = "" if key == signed.key else signed.key
        signature.save()
        kept_apart.note_new(home, signature)
    elif signature.weak != signed.weak:
        Signature.objects.filter(pk=signature.pk).update(weak=signed.weak)
    return signature


def tidy_signature(signature: Signature) -> None:
    """After traces have left, delete a signature, or give it a home that still has traces in it."""
    traces = Trace.objects.filter(signature=signature)
    if traces.filter(Q(home=None) | Q(home=signature.home_id)).exists():
        return
    row = Signature.objects.filter(pk=signature.pk)
    if home_id := traces.order_by("home_id").values_list("home", flat=True).first():
        row.update(home=home_id)
    else:
        row.delete()


def start_moving_crashes(old_issues: Mapping[int, int]) -> None:
    """Take traces that have a new signature, each with the id of the issue that it was in."""
    # Two ranges of the index, where "not equal" would read every tally of the trace.
    tallies = Tally.objects.filter(trace=OuterRef("pk"))
    due = OuterRef("signature__issue")
    is_elsewhere = Exists(tallies.filter(issue__lt=due)) | Exists(tallies.filter(issue__gt=due))
    elsewhere = Trace.objects.filter(is_elsewhere, pk__in=old_issues).values_list("pk", "project")
    Change.objects.bulk_create(
        Change.new(project_id, Change.Kind.UPDATE_CRASHES, trace_id=pk, issue_id=old_issues[pk])
        for pk, project_id in elsewhere
    )
