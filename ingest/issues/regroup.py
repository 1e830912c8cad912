"""Moving traces between issues without losing what people decided.

On a split the largest part keeps the issue, and the others inherit its status and links. On a
join the oldest issue survives and the other redirects to it. A weak signature passes nothing on.

Call these inside `Project.locked`. They start the changes that move the stored crashes.
"""

from collections import Counter
from collections.abc import Iterable, Mapping

from django.db.models import Exists, Min, OuterRef, QuerySet, Sum

from ingest.grouping import ComputedSignature
from ingest.issues import events
from ingest.issues.signals import regrouped
from ingest.issues.titles import update_titles
from ingest.models import Activity, Change, Issue, Project, Signature, Tally, Trace
from symbols.base.batches import chunked


def find_signatures(project: Project, keys: Iterable[str]) -> dict[str, Signature]:
    found = {}
    for chunk in chunked(keys):
        for signature in Signature.objects.filter(project=project, key__in=chunk):
            found[signature.key] = signature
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


def regroup(project: Project, signed: Mapping[int, ComputedSignature]) -> None:
    """Move traces, given by id, to the signatures that they have now."""
    moves, new_titles, issue_ids = {}, {}, set()
    traces = Trace.objects.filter(pk__in=signed, signature__issue__is_deleted=False)
    for pk, key, issue_id in traces.values_list("pk", "signature__key", "signature__issue"):
        issue_ids.add(issue_id)
        if signed[pk].key != key:
            moves[pk] = signed[pk]
        else:
            new_titles[key] = signed[pk].title

    for key, title in new_titles.items():
        Signature.objects.filter(project=project, key=key).update(title=title)
    if moves:
        issue_ids |= _move_traces(project, moves)
    update_titles(issue_ids)


def _move_traces(project: Project, moves: Mapping[int, ComputedSignature]) -> set[int]:
    """Return the ids of the issues that gained or lost traces."""
    sources = Signature.objects.filter(traces__in=moves).distinct().order_by("pk")
    parts = {source: _parts(source, moves) for source in sources}
    homes, touched = _find_homes(project, parts)

    computed_by_key = {computed.key: computed for computed in moves.values()}
    targets = find_signatures(project, homes)
    for key, home in homes.items():
        issue = Issue.objects.get(pk=home.pk).survivor()
        if target := targets.get(key):
            hand_over(Signature.objects.filter(pk=target.pk), issue)
        else:
            target = new_signature(computed_by_key[key], issue)
        target.home, target.issue = home, issue
        target.save()
        touched.add(issue.pk)
        moved_ids = [pk for pk, computed in moves.items() if computed.key == key]
        moved = Trace.objects.filter(pk__in=moved_ids)
        _start_moving_crashes(moved, issue.pk)
        moved.update(signature=target)

    for source, weights in parts.items():
        touched |= _retire_if_empty(source, homes[_largest(weights)].pk)
    return touched


def retire_empty_traces(moved_to: Mapping[int, int]) -> None:
    """Delete the traces whose crashes all left for another trace: old id -> new id."""
    touched = set()
    empty = Trace.objects.filter(pk__in=moved_to, count=0, signature__issue__is_deleted=False)
    for old in empty.only("signature", "serial"):
        successor = Trace.objects.filter(pk=moved_to[old.pk])
        successor.filter(serial__gt=old.serial).update(serial=old.serial)
        successor_issue_id = successor.values_list("signature__issue", flat=True).get()
        signature = old.signature
        old.delete()
        touched |= {signature.issue_id, successor_issue_id} | _retire_if_empty(
            signature, successor_issue_id
        )
    update_titles(touched)


def redirect_into(survivor: Issue, other: Issue, *, by_hand: bool = False) -> None:
    """Give `survivor` the signatures of `other`, and make `other` redirect."""
    if survivor.status == Issue.Status.RESOLVED and other.status == Issue.Status.OPEN:
        survivor.status, survivor.resolved_at, survivor.resolved_in = Issue.Status.OPEN, None, ""
        survivor.regressed_at = other.regressed_at
    survivor.assignee_id = survivor.assignee_id or other.assignee_id
    survivor.save(
        update_fields=["status", "resolved_at", "resolved_in", "regressed_at", "assignee"]
    )
    Issue.objects.filter(pk=other.pk).update(merged_into=survivor, merged_by_hand=by_hand)
    hand_over(other.signatures.all(), survivor)
    regrouped.send(Issue, source=other, target=survivor)


def hand_over(signatures: QuerySet[Signature], issue: Issue) -> None:
    """Point signatures at an issue, and start moving their stored crashes to it."""
    leaving = signatures.exclude(issue=issue)
    Change.objects.bulk_create(
        Change.new(issue.project_id, Change.Kind.UPDATE_CRASHES, signature_id=pk, issue_id=old_id)
        for pk, old_id in leaving.values_list("pk", "issue")
    )
    leaving.update(issue=issue)


def _start_moving_crashes(traces: QuerySet[Trace], issue_id: int) -> None:
    """Call this before the traces get their new signature."""
    # Two ranges of the index, where "not equal" would read every tally of the trace.
    tallies = Tally.objects.filter(trace=OuterRef("pk"))
    elsewhere = traces.filter(
        Exists(tallies.filter(issue__lt=issue_id)) | Exists(tallies.filter(issue__gt=issue_id))
    )
    for pk, project_id, old_issue_id in elsewhere.values_list("pk", "project", "signature__issue"):
        Change.start(project_id, Change.Kind.UPDATE_CRASHES, trace_id=pk, issue_id=old_issue_id)


def _parts(source: Signature, moves: Mapping[int, ComputedSignature]) -> Counter[str]:
    """Count the signature's crashes by the key that they have now, the oldest part first."""
    moving = Trace.objects.filter(pk__in=moves).values_list("pk", "signature", "serial", "count")
    rows = []
    for pk, signature_id, serial, count in moving:
        if signature_id == source.pk:
            rows.append((serial, moves[pk].key, count))
    staying = source.traces.exclude(pk__in=moves).aggregate(first=Min("serial"), count=Sum("count"))
    if staying["first"] is not None:
        rows.append((staying["first"], source.key, staying["count"]))
    weights = Counter[str]()
    for _, key, count in sorted(rows):
        weights[key] += count
    return weights


def _largest(weights: Counter[str]) -> str:
    return weights.most_common(1)[0][0]


def _find_homes(
    project: Project, parts: Mapping[Signature, Counter[str]]
) -> tuple[dict[str, Issue], set[int]]:
    """Decide the issue of every key that is involved, and return the ids of all issues touched."""
    keys: set[str] = set()
    for weights in parts.values():
        keys.update(weights)
    existing = find_signatures(project, keys - {source.key for source in parts})
    homes = {key: signature.home for key, signature in existing.items()}
    touched = {signature.issue_id for signature in (*parts, *existing.values())}
    joins = []
    for source, weights in parts.items():
        main_key = source.key if source.weak else _largest(weights)
        if main_key in homes:
            joins.append((homes[main_key].pk, source.home_id))
        elif main_key in weights:
            homes[main_key] = source.home
    for source, weights in parts.items():
        for key in weights:
            if key not in homes:
                homes[key] = _split_from(project, source)
    # Joins come last, so that a part inherits nothing from an issue that it never was in.
    for issue_ids in joins:
        touched |= _join(*issue_ids)
    return homes, touched


def _join(*issue_ids: int) -> set[int]:
    issues = {issue.survivor() for issue in Issue.objects.filter(pk__in=issue_ids)}
    oldest, *others = sorted(issues, key=lambda issue: (issue.created_at, issue.pk))
    for other in others:
        events.record_join(oldest, other)
        redirect_into(oldest, other)
    return {issue.pk for issue in issues}


def _split_from(project: Project, source: Signature) -> Issue:
    parent = Issue.objects.get(pk=source.issue_id).survivor()
    issue = Issue(
        project=project,
        number=next(project.take_issue_numbers()),
        created_at=parent.created_at,
    )
    if not source.weak:
        for name in ("status", "resolved_at", "resolved_in", "regressed_at", "assignee_id"):
            setattr(issue, name, getattr(parent, name))
    issue.save()
    Activity.objects.create(issue=issue, kind=Activity.Kind.SPLIT, other=parent)
    if not source.weak:
        regrouped.send(Issue, source=parent, target=issue)
    return issue


def _retire_if_empty(signature: Signature, successor_id: int) -> set[int]:
    """Delete a signature that has no traces, and redirect its issue if that has none either."""
    if not Trace.objects.filter(signature=signature).exists():
        Signature.objects.filter(pk=signature.pk).delete()
    issue, successor = (
        Issue.objects.get(pk=pk).survivor() for pk in (signature.issue_id, successor_id)
    )
    if issue == successor or issue.signatures.exists():
        return set()
    if not signature.weak:
        return _join(issue.pk, successor.pk)
    Issue.objects.filter(pk=issue.pk).update(merged_into=successor)
    return {issue.pk, successor.pk}
