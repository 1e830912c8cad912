"""Keeping each signature indexed by its earliest trace. Call these inside `Project.locked`."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from ingest import grouping
from ingest.grouping.matching import Outline, outline_of, terms_of
from ingest.index.postings import add_postings
from ingest.models import IndexEntry, Project, Signature, Trace
from ingest.models.index import pack_outline, unpack_outline


class NewEntry(NamedTuple):
    signature_id: int
    trace_id: int
    outline: Outline


def add_entries(project_id: int, entries: list[NewEntry]) -> None:
    """Index signatures that have no entry."""
    if entries:
        Project.note_index_change(project_id)
    IndexEntry.objects.bulk_create(
        IndexEntry(signature_id=pk, trace_id=trace_id, packed_outline=pack_outline(outline))
        for pk, trace_id, outline in entries
    )
    add_postings(project_id, {entry.signature_id: terms_of(entry.outline) for entry in entries})


def follow_traces(project: Project, signature_ids: Iterable[int]) -> None:
    """Bring the entries in line after traces have come to these signatures, or have left them."""
    signatures = Signature.objects.filter(pk__in=signature_ids)
    rows = signatures.values_list("pk", _earliest_trace(), "index_entry__trace")
    outdated = []
    for pk, earliest_id, indexed_id in rows:
        if earliest_id and earliest_id != indexed_id:
            outdated.append(NewEntry(pk, earliest_id, outline_of_trace(project, earliest_id)))
    _replace(project.pk, outdated)


def update_outlines(project: Project, outlines: Mapping[int, Outline]) -> None:
    """Take the outlines of traces that were resolved and signed again, by trace id."""
    _replace(project.pk, _outdated(outlines))


def changed_outlines(outlines: Mapping[int, Outline]) -> set[int]:
    """Return the traces for which `update_outlines` would write an entry. This needs no lock."""
    return {entry.trace_id for entry in _outdated(outlines)}


def outline_of_trace(project: Project, trace_id: int) -> Outline:
    resolved = Trace.objects.only("packed_resolved").get(pk=trace_id).resolved
    return outline_of(grouping.sign_stack(resolved, project.rules))


def _outdated(outlines: Mapping[int, Outline]) -> list[NewEntry]:
    signature_ids = Trace.objects.filter(pk__in=outlines).values_list("signature", flat=True)
    rows = Signature.objects.filter(pk__in=signature_ids).values_list(
        "pk", _earliest_trace(), "index_entry__trace", "index_entry__packed_outline"
    )
    outdated = []
    for pk, earliest_id, indexed_id, packed in rows:
        if earliest_id not in outlines:
            continue
        if earliest_id != indexed_id or unpack_outline(packed) != outlines[earliest_id]:
            outdated.append(NewEntry(pk, earliest_id, outlines[earliest_id]))
    return outdated


def _earliest_trace() -> Subquery:
    traces = Trace.objects.filter(signature=OuterRef("pk")).order_by("serial", "pk")
    return Subquery(traces.values("pk")[:1])


def _replace(project_id: int, entries: list[NewEntry]) -> None:
    if entries:
        stale = IndexEntry.objects.filter(pk__in=[entry.signature_id for entry in entries])
        stale.only("pk").delete()
        add_entries(project_id, entries)
