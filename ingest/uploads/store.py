"""Storing uploaded crashes, each occurrence once. Call these inside `Project.locked`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from uuid import UUID

from ingest.counts import environments, ledger
from ingest.counts.edits import Edit, save_edits
from ingest.counts.entries import entry_for
from ingest.facts import Facts, metadata_time
from ingest.issues import events
from ingest.issues.empty_traces import retire_empty_traces
from ingest.models import Crash, Project, Repeat, Trace, Upload, packing
from ingest.uploads.new_traces import (
    Analyses,
    TraceRef,
    create_sibling_trace,
    find_or_create_traces,
    find_traces,
    free_trace_hashes,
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
    trace_hashes = {uploaded.trace_hash for _, uploaded in pairs}
    free_trace_hashes(project, trace_hashes)
    traces = find_traces(project, trace_hashes)
    created = []
    for crash, uploaded in pairs:
        if uploaded.trace_hash not in traces:
            traces[uploaded.trace_hash] = create_sibling_trace(project, crash, uploaded, analyses)
            created.append(traces[uploaded.trace_hash].trace_id)

    moved_to = {crash.trace_id: traces[uploaded.trace_hash].trace_id for crash, uploaded in pairs}
    with ledger.recounting(project, [crash.pk for crash, _ in pairs]):
        for crash, uploaded in pairs:
            _replace_crash(project, crash, uploaded, traces[uploaded.trace_hash])
    retire_empty_traces(moved_to)
    return created


def replacement_facts(crash: Crash, uploaded: UploadedCrash) -> Facts:
    """Return the facts of the new reading, with what the stored crash knows beyond them."""
    return uploaded.facts.filled_from(crash.facts).corrected(crash.corrections)


def _split_off_repeats(
    project: Project, uploaded: list[UploadedCrash]
) -> tuple[list[UploadedCrash], list[UploadedCrash]]:
    """Return the crashes to store, and the repeats. Of several new copies, store the longest."""
    by_identity = grouped(uploaded, lambda each: each.identity)
    new = by_identity.pop(None, [])
    repeats = []
    stored = _find_crashes(project, by_identity)
    if _free_identities(stored.values()):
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

    stored = environments.find_or_create(project, (each.facts for each in uploaded))
    pairs = list(zip(crashes, uploaded, strict=True))
    entries = []
    for crash, each in pairs:
        _set_columns(crash, each, traces[each.trace_hash])
        crash.environment_id = stored[each.facts].environment_id
        entries.append(entry_for(crash, stored[each.facts].summed))
    Crash.objects.bulk_create(crashes)
    environments.add_unsummed_tags({crash.pk: stored[each.facts] for crash, each in pairs})
    events.record(project, entries)
    ledger.add(project, entries)


def _replace_crash(
    project: Project, crash: Crash, uploaded: UploadedCrash, trace: TraceRef
) -> None:
    facts = replacement_facts(crash, uploaded)
    if uploaded.facts.app_version:
        crash.inherits_app_version = False
    if crash.follows_app_version:
        facts = replace(facts, app_version=trace.app_version)
    _set_columns(crash, uploaded, trace)
    holder_id = _find_crashes(project, [crash.identity]).get(crash.identity)
    if holder_id not in (None, crash.pk):
        crash.identity = None  # An older reader stored two copies. Both ids stay valid.
    environments.set_facts(project, {crash: facts})
    crash.save()


def _set_columns(crash: Crash, uploaded: UploadedCrash, trace: TraceRef) -> None:
    crash.upload_id = uploaded.upload.pk
    crash.position = uploaded.position
    crash.trace_id = trace.trace_id
    crash.issue_id = trace.issue_id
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


def _free_identities(crash_ids: Iterable[int]) -> int:
    """A crash whose issue is being deleted can be sent again, as it can once that has ended."""
    doomed = Crash.objects.filter(trace__signature__issue__is_deleted=True)
    return sum(doomed.filter(pk__in=ids).update(identity=None) for ids in chunked(crash_ids))


def _link_repeats(project: Project, repeats: list[UploadedCrash], analyses: Analyses) -> None:
    """Link each upload to the crash it repeats. A longer copy replaces one that was cut off."""
    stored = _find_crashes(project, {repeat.identity for repeat in repeats})
    copies = grouped(repeats, lambda repeat: stored[repeat.identity])
    replacements, links = [], set()
    for crash in Crash.objects.filter(pk__in=copies).with_facts().select_related("trace"):
        longest = max(copies[crash.pk], key=lambda copy: len(copy.crash.frames))
        if len(longest.crash.frames) > len(crash.trace.sample.frames) and crash.upload_id:
            copies[crash.pk].remove(longest)
            replacements.append((crash, longest))
            links.add((crash.upload_id, crash.pk))
        links.update((copy.upload.pk, crash.pk) for copy in copies[crash.pk])
    if replacements:
        requeue(Trace.objects.filter(pk__in=replace_crashes(project, replacements, analyses)))
    _add_missing_facts(project, copies)
    _save_links(links)


def _add_missing_facts(project: Project, copies: Mapping[int, list[UploadedCrash]]) -> None:
    edits, given_a_version = [], []
    for crash in Crash.objects.filter(pk__in=copies).with_facts():
        facts = crash.facts
        if crash.inherits_app_version and any(copy.facts.app_version for copy in copies[crash.pk]):
            facts = replace(facts, app_version="")
            given_a_version.append(crash.pk)
        for copy in copies[crash.pk]:
            facts = facts.filled_from(copy.facts).corrected(crash.corrections)
        if facts != crash.facts:
            edits.append(Edit(crash, facts, crash.issue_id))
    Crash.objects.filter(pk__in=given_a_version).update(inherits_app_version=False)
    save_edits(project, edits)


def _save_links(links: set[tuple[UUID, int]]) -> None:
    """Take pairs of an upload's id and the id of a crash that it repeats."""
    by_upload = grouped(sorted(links), lambda link: link[0])
    rows = []
    for upload in Upload.objects.filter(pk__in=by_upload).only("repeats"):
        new = [pk for _, pk in by_upload[upload.pk] if pk not in upload.repeats]
        upload.repeats += new
        upload.save(update_fields=["repeats"])
        rows += [Repeat(upload=upload, crash_id=pk) for pk in new]
    Repeat.objects.bulk_create(rows)
