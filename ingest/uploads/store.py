"""Storing uploaded crashes, each occurrence once. Call these inside `Project.locked`."""

from collections.abc import Iterable
from dataclasses import replace
from uuid import UUID

from ingest.counts import ledger
from ingest.facts import Facts, metadata_time
from ingest.issues import events
from ingest.issues.regroup import retire_empty_traces
from ingest.models import Crash, Environment, Project, Trace, Upload, packing
from ingest.uploads.new_traces import (
    Analyses,
    TraceRef,
    create_sibling_trace,
    find_or_create_traces,
    find_traces,
)
from ingest.uploads.read import UploadedCrash
from symbols.base.batches import chunked, grouped
from symbols.base.jobs import requeue


def store_crashes(project: Project, uploaded: list[UploadedCrash], analyses: Analyses) -> None:
    """Store each crash, unless it is a copy of one that is stored already."""
    new, repeats = _split_off_repeats(project, uploaded)
    new.sort(key=lambda each: (each.upload.created_at, each.position))
    if new:
        _add_crashes(project, new, analyses)
    if repeats:
        _link_repeats(project, repeats, analyses)


def replace_crashes(
    project: Project, pairs: list[tuple[Crash, UploadedCrash]], analyses: Analyses
) -> list[int]:
    """Replace what is known of stored crashes by a better reading, keeping ids and corrections.

    A new stack starts out under the old one's signature. Return the ids of such traces: once they
    are requeued, regrouping moves them to where they belong.
    """
    traces = find_traces(project, {uploaded.trace_hash for _, uploaded in pairs})
    created = []
    for crash, uploaded in pairs:
        if uploaded.trace_hash not in traces:
            traces[uploaded.trace_hash] = create_sibling_trace(project, crash, uploaded, analyses)
            created.append(traces[uploaded.trace_hash].trace_id)

    moved_to = {crash.trace_id: traces[uploaded.trace_hash].trace_id for crash, uploaded in pairs}
    with ledger.recounting(project, [crash.pk for crash, _ in pairs]):
        for crash, uploaded in pairs:
            _replace_crash(project, crash, uploaded, traces[uploaded.trace_hash])
    retire_empty_traces(project, moved_to)
    return created


def replacement_facts(crash: Crash, uploaded: UploadedCrash) -> Facts:
    """Return the facts of the new reading, with what the stored crash knows beyond them."""
    return uploaded.facts.filled_from(crash.environment.facts).corrected(crash.corrections)


def _split_off_repeats(
    project: Project, uploaded: list[UploadedCrash]
) -> tuple[list[UploadedCrash], list[UploadedCrash]]:
    """Return the crashes to store, and the repeats. Of several new copies, store the longest."""
    by_identity = grouped(uploaded, lambda each: each.identity)
    new = by_identity.pop(None, [])
    repeats = []
    stored = _find_crashes(project, by_identity)
    for identity, copies in by_identity.items():
        if identity in stored:
            repeats += copies
        else:
            longest = max(copies, key=lambda copy: len(copy.crash.frames))
            new.append(longest)
            repeats += [copy for copy in copies if copy is not longest]
    return new, repeats


def _add_crashes(project: Project, uploaded: list[UploadedCrash], analyses: Analyses) -> None:
    traces = find_or_create_traces(project, uploaded, analyses)

    crashes = []
    for each in uploaded:
        inherits_app_version = not each.facts.app_version
        crashes.append(Crash(project=project, inherits_app_version=inherits_app_version))
        app_version = traces[each.trace_hash].app_version
        if inherits_app_version and app_version:
            each.facts = replace(each.facts, app_version=app_version)

    environments = Environment.ids_for(each.facts for each in uploaded)
    entries = []
    for crash, each in zip(crashes, uploaded, strict=True):
        _set_columns(crash, each, traces[each.trace_hash], environments[each.facts])
        entries.append(ledger.entry_for(crash, each.facts))
    Crash.objects.bulk_create(crashes)
    events.record(project, entries)
    ledger.add(project, entries)


def _replace_crash(
    project: Project, crash: Crash, uploaded: UploadedCrash, trace: TraceRef
) -> None:
    facts = replacement_facts(crash, uploaded)
    if uploaded.facts.app_version:
        crash.inherits_app_version = False
    _set_columns(crash, uploaded, trace, Environment.id_for(facts))
    holder_id = _find_crashes(project, [crash.identity]).get(crash.identity)
    if holder_id not in (None, crash.pk):
        crash.identity = None  # An older reader stored two copies. Both ids stay valid.
    crash.save()


def _set_columns(
    crash: Crash, uploaded: UploadedCrash, trace: TraceRef, environment_id: int
) -> None:
    crash.upload_id = uploaded.upload.pk
    crash.position = uploaded.position
    crash.trace_id = trace.trace_id
    crash.issue_id = trace.issue_id
    crash.environment_id = environment_id
    crash.identity = uploaded.identity
    crash.occurred_at = metadata_time(crash.corrections) or uploaded.occurred_at
    crash.received_at = uploaded.upload.created_at
    crash.details = packing.pack_details(uploaded.crash)


def _find_crashes(project: Project, identities: Iterable[UUID | None]) -> dict[UUID | None, int]:
    """Return the ids of the stored crashes that have these identities."""
    found: dict[UUID | None, int] = {}
    for chunk in chunked(identities):
        found.update(project.crashes.filter(identity__in=chunk).values_list("identity", "pk"))
    return found


def _link_repeats(project: Project, repeats: list[UploadedCrash], analyses: Analyses) -> None:
    """Link each upload to the crash it repeats. A longer copy replaces one that was cut off."""
    stored = _find_crashes(project, {repeat.identity for repeat in repeats})
    crashes = Crash.objects.select_related("trace", "environment")
    for repeat in repeats:
        crash = crashes.get(pk=stored[repeat.identity])
        repeating_upload_id = repeat.upload.pk
        if len(repeat.crash.frames) > len(crash.trace.sample.frames) and crash.upload_id:
            repeating_upload_id = crash.upload_id
            new_trace_ids = replace_crashes(project, [(crash, repeat)], analyses)
            requeue(Trace.objects.filter(pk__in=new_trace_ids))
        else:
            _add_missing_facts(project, crash, repeat.facts)
        upload = Upload.objects.only("repeats").get(pk=repeating_upload_id)
        if crash.pk not in upload.repeats:
            upload.repeats.append(crash.pk)
            upload.save(update_fields=["repeats"])


def _add_missing_facts(project: Project, crash: Crash, from_copy: Facts) -> None:
    known = crash.environment.facts
    if crash.inherits_app_version and from_copy.app_version:
        known = replace(known, app_version="")
        Crash.objects.filter(pk=crash.pk).update(inherits_app_version=False)
    facts = known.filled_from(from_copy).corrected(crash.corrections)
    if facts != crash.environment.facts:
        with ledger.recounting(project, [crash.pk]):
            Crash.objects.filter(pk=crash.pk).update(environment=Environment.id_for(facts))
