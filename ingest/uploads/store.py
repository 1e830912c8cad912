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
from ingest.models import Crash, Project, Repeat, ReportText, Trace, Upload, packing
from ingest.releases.app_versions import with_app_versions
from ingest.uploads.lacked_builds import save_lacked_builds
from ingest.uploads.listings import note_crashes
from ingest.uploads.new_traces import create_sibling_trace, find_or_create_traces, free_trace_hashes
from ingest.uploads.read import UploadedCrash
from ingest.uploads.repeats import Original, find_repeats
from ingest.uploads.report_texts import add_texts, save_texts
from ingest.uploads.stacks import Analyses, TraceRef, find_traces
from symbols.base.batches import chunked, grouped
from symbols.base.jobs import requeue


def store_crashes(
    project: Project, uploaded: list[UploadedCrash], analyses: Analyses
) -> dict[UploadedCrash, int]:
    """Store each crash, unless it is a copy of a stored one. Return the ids of the new ones."""
    matches = find_repeats(project, uploaded)
    new = _add_crashes(project, matches.new, analyses) if matches.new else {}

    def id_of(original: Original) -> int:
        return original if isinstance(original, int) else new[original]

    save_texts(
        ReportText(digest=digest, crash_id=id_of(text.original), stated=text.stated)
        for digest, text in matches.texts.items()
    )
    repeats = {copy: id_of(original) for copy, original in matches.repeats.items()}
    if repeats:
        _link_repeats(project, repeats, analyses)
    note_crashes(new, repeats)
    save_lacked_builds(uploaded)
    return new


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
    add_texts({crash.pk: uploaded.text for crash, uploaded in pairs if uploaded.text})
    save_lacked_builds(uploaded for _, uploaded in pairs)
    retire_empty_traces(moved_to)
    return created


def replacement_facts(crash: Crash, uploaded: UploadedCrash) -> Facts:
    """Return the facts of the new reading, with what the stored crash knows beyond them."""
    facts = uploaded.facts
    if facts.app_version == crash.overruled_app_version:
        facts = replace(facts, app_version="")
    return facts.filled_from(crash.facts).corrected(crash.corrections)


def facts_with_copies(crash: Crash, copies: list[UploadedCrash]) -> Facts:
    """Return the facts of a stored crash, with those that only its copies know."""
    facts = crash.facts
    if _first_to_give_a_version(crash, copies):
        facts = replace(facts, app_version="")
    for copy in copies:
        known = replace(copy.facts, app_version="") if crash.overruled_app_version else copy.facts
        facts = facts.filled_from(known).corrected(crash.corrections)
    return facts


def is_better_copy(copy: UploadedCrash, crash: Crash) -> bool:
    """Tell whether a copy replaces the stored crash, whose report was cut off."""
    if not (copy.identity and crash.upload_id):
        return False
    return copy.crash.reliable_frames > crash.trace.sample.reliable_frames


def _add_crashes(
    project: Project, uploaded: list[UploadedCrash], analyses: Analyses
) -> dict[UploadedCrash, int]:
    """Return the id that each crash got."""
    _free_identities(project, [each.identity for each in uploaded if each.identity])
    traces = find_or_create_traces(project, uploaded, analyses)

    crashes = []
    for each in uploaded:
        crash = Crash(project=project, inherits_app_version=True)
        _set_columns(crash, each, traces[each.trace_hash])
        crashes.append(crash)
    pairs = list(zip(crashes, uploaded, strict=True))
    due = with_app_versions(project, [(crash, each.facts) for crash, each in pairs])
    for each, facts in zip(uploaded, due, strict=True):
        each.facts = facts

    stored = environments.find_or_create(project, due)
    entries = []
    for crash, each in pairs:
        crash.environment_id = stored[each.facts].environment_id
        entries.append(entry_for(crash, stored[each.facts].summed))
    Crash.objects.bulk_create(crashes)
    environments.add_unsummed_tags({crash.pk: stored[each.facts] for crash, each in pairs})
    events.record(project, entries)
    ledger.add(project, entries)
    return {each: crash.pk for crash, each in pairs}


def _replace_crash(
    project: Project, crash: Crash, uploaded: UploadedCrash, trace: TraceRef
) -> None:
    facts = replacement_facts(crash, uploaded)
    _set_columns(crash, uploaded, trace)
    (facts,) = with_app_versions(project, [(crash, facts)])
    if (
        crash.identity
        and project.crashes.filter(identity=crash.identity).exclude(pk=crash.pk).exists()
    ):
        crash.identity = None  # An older reader stored two copies. Both ids stay valid.
    environments.set_facts(project, {crash: facts})
    crash.save()


def _set_columns(crash: Crash, uploaded: UploadedCrash, trace: TraceRef) -> None:
    crash.upload_id = uploaded.upload.pk
    crash.position = uploaded.position
    crash.trace_id = trace.trace_id
    crash.issue_id = trace.issue_id
    crash.identity = uploaded.identity
    crash.install = uploaded.install or crash.install
    crash.occurred_at = metadata_time(crash.corrections) or uploaded.occurred_at
    crash.received_at = uploaded.upload.created_at
    crash.details = packing.pack_details(uploaded.crash)
    if uploaded.facts.app_version:
        _take_app_version(crash, uploaded)


def _take_app_version(crash: Crash, uploaded: UploadedCrash) -> None:
    crash.inherits_app_version = False
    crash.sent_app_version = uploaded.sent_app_version


def _free_identities(project: Project, identities: Iterable[UUID]) -> None:
    """Take the identities of new crashes from those whose issue is being deleted."""
    for chunk in chunked(identities):
        project.crashes.filter(identity__in=chunk).update(identity=None)


def _link_repeats(
    project: Project, repeats: Mapping[UploadedCrash, int], analyses: Analyses
) -> None:
    """Link each upload to the crash it repeats. A longer copy replaces one that was cut off."""
    copies = grouped(repeats, lambda repeat: repeats[repeat])
    replacements, links = [], set()
    for crash in Crash.objects.filter(pk__in=copies).with_facts().select_related("trace"):
        longest = max(copies[crash.pk], key=lambda copy: copy.crash.reliable_frames)
        if crash.upload_id and is_better_copy(longest, crash):
            copies[crash.pk].remove(longest)
            replacements.append((crash, longest))
            links.add((crash.upload_id, crash.pk))
        links.update((copy.upload.pk, crash.pk) for copy in copies[crash.pk])
    if replacements:
        requeue(Trace.objects.filter(pk__in=replace_crashes(project, replacements, analyses)))
    _add_missing_facts(project, copies)
    _save_links(links)


def _add_missing_facts(project: Project, copies: Mapping[int, list[UploadedCrash]]) -> None:
    pairs = []
    for crash in Crash.objects.filter(pk__in=copies).with_facts():
        installs = [copy.install for copy in copies[crash.pk] if copy.install]
        if installs and not crash.install:
            crash.install = installs[0]
            with ledger.recounting(project, [crash.pk]):
                crash.save(update_fields=["install"])
        pairs.append((crash, facts_with_copies(crash, copies[crash.pk])))
        if copy := _first_to_give_a_version(crash, copies[crash.pk]):
            _take_app_version(crash, copy)
            crash.save(update_fields=["inherits_app_version", "sent_app_version"])
    edits = []
    for (crash, _), facts in zip(pairs, with_app_versions(project, pairs), strict=True):
        if facts != crash.facts:
            edits.append(Edit(crash, facts, crash.issue_id))
    save_edits(project, edits)


def _first_to_give_a_version(crash: Crash, copies: list[UploadedCrash]) -> UploadedCrash | None:
    if not crash.inherits_app_version:
        return None
    return next((copy for copy in copies if copy.facts.app_version), None)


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
