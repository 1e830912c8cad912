"""Deleting a trace that has lost its last crash, and passing on what depended on it.

Call these inside `Project.locked`.
"""

from collections.abc import Mapping

from ingest.index.entries import follow_traces
from ingest.issues.joins import reconcile
from ingest.issues.regroup import tidy_signature
from ingest.models import Issue, Match, Trace


def retire_empty_traces(moved_to: Mapping[int, int]) -> None:
    """Delete the traces whose crashes all left for another trace: old id -> new id."""
    empty = Trace.objects.filter(pk__in=moved_to, count=0, signature__issue__is_deleted=False)
    for pk in empty.values_list("pk", flat=True):
        _retire(_load(pk), _load(moved_to[pk]))


def delete_empty_trace(trace: Trace) -> None:
    """Delete a trace whose last crash was deleted. Its issue must have others."""
    others = Trace.objects.exclude(pk=trace.pk).values_list("pk", flat=True)
    successor_id = others.filter(signature=trace.signature_id).order_by("serial").first()
    _retire(_load(trace.pk), _load(successor_id) if successor_id else None)


def _retire(old: Trace, successor: Trace | None) -> None:
    if successor:
        Match.objects.filter(trace=old).update(trace=successor)
        Match.objects.filter(other_trace=old).update(other_trace=successor)
    Trace.objects.filter(pk=old.pk).only("pk").delete()
    signatures = {old.signature}
    if successor:
        signatures.add(successor.signature)
        row = Trace.objects.filter(pk=successor.pk)
        # Or a digest would announce the issue again.
        row.filter(serial__gt=old.serial).update(serial=old.serial)
        if _takes_over(_home(old), _home(successor)):
            row.update(home=_home(old))
    for signature in signatures:
        tidy_signature(signature)
    follow_traces(old.project, [signature.pk for signature in signatures])
    _forget_join_if_empty(old.effective_home_id)
    reconcile(signature.issue_id for signature in signatures)


def _takes_over(home: Issue, successors_home: Issue) -> bool:
    """An issue that has no trace left lives on in the successor, if it is the older."""
    if home.pk >= successors_home.pk or successors_home.merged_by_hand:
        return False
    return not _has_traces(home.pk)


def _forget_join_if_empty(home_id: int) -> None:
    """With no stack left there is nothing to show or undo. The issue's number still redirects."""
    joined = Issue.objects.filter(pk=home_id, is_matched=True, merged=None)
    if joined.exists() and not _has_traces(home_id):
        Match.objects.joined().filter(issue=home_id).delete()
        joined.update(is_matched=False)


def _has_traces(home_id: int) -> bool:
    unnamed = Trace.objects.filter(signature__home=home_id, home=None)
    return unnamed.exists() or Trace.objects.filter(home=home_id).exists()


def _load(trace_id: int) -> Trace:
    traces = Trace.objects.select_related("signature")
    return traces.only("project", "serial", "home", "signature").get(pk=trace_id)


def _home(trace: Trace) -> Issue:
    return trace.home or trace.signature.home
