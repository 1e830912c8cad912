"""Writing crashes, with the traces, signatures and issues that they need.

Call these inside `Project.locked`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple
from uuid import UUID

from django.db.models import OuterRef, Subquery

from ingest import facts
from ingest.counts import ledger
from ingest.issues import events
from ingest.issues.regroup import find_signatures, new_signature, retire_empty_traces
from ingest.models import (
    Counter,
    Crash,
    Environment,
    Issue,
    Project,
    Signature,
    Trace,
    Upload,
    packing,
)
from ingest.traces.analyse import Analysis, analyse, save_modules
from ingest.uploads.read import UploadedCrash
from symbols.base.batches import chunked, grouped
from symbols.base.jobs import requeue
from symbols.builds.catalog import StoredCatalog


class Place(NamedTuple):
    """Where the crashes of one stack go."""

    trace_id: int
    issue_id: int
    app_version: str


def find_traces(project: Project, digests: Iterable[str]) -> dict[str, Place]:
    return {
        digest: Place(pk, issue_id, app_version)
        for chunk in chunked(digests)
        for digest, pk, issue_id, app_version in project.traces.filter(
            digest__in=chunk
        ).values_list("digest", "pk", "signature__issue", "app_version")
    }


def store_crashes(
    project: Project, sightings: list[UploadedCrash], analyses: Mapping[str, Analysis]
) -> None:
    """Store each sighting as a crash, unless it is a copy of one that is stored already."""
    by_identity = grouped(sightings, lambda sighting: sighting.identity)
    firsts = by_identity.pop(None, [])
    stored = _find_crashes(project, by_identity)
    for identity, copies in by_identity.items():
        if identity not in stored:
            firsts.append(max(copies, key=_fullness))
    firsts.sort(key=lambda sighting: (sighting.upload.created_at, sighting.position))
    _add_crashes(project, firsts, analyses)

    added = set(map(id, firsts))
    if repeats := [sighting for sighting in sightings if id(sighting) not in added]:
        _note_repeats(project, repeats, analyses)


def replace_crashes(
    project: Project, pairs: list[tuple[Crash, UploadedCrash]], analyses: Mapping[str, Analysis]
) -> list[int]:
    """Replace what is known of stored crashes by a better reading, keeping ids and corrections.

    A stack that is new starts out beside the old one, under its signature and with its serial.
    Requeueing the returned traces then moves them by the rules of regrouping.
    """
    places = find_traces(project, {sighting.digest for _, sighting in pairs})
    created = []
    for crash, sighting in pairs:
        if sighting.digest not in places:
            old = Trace.objects.only("signature", "serial", "chosen").get(pk=crash.trace_id)
            analysis = _analysis(project, sighting, analyses)
            trace = _new_trace(project, sighting, analysis, old.signature_id, old.serial)
            trace.chosen = old.chosen
            trace.save()
            save_modules([(trace, analysis)])
            places[sighting.digest] = Place(trace.pk, crash.issue_id, trace.app_version)
            created.append(trace.pk)

    departures = {crash.trace_id: places[sighting.digest].trace_id for crash, sighting in pairs}
    with ledger.recounting(project, [crash.pk for crash, _ in pairs]):
        for crash, sighting in pairs:
            known = replacement_facts(crash, sighting)
            crash.inherits_app_version &= not sighting.facts.app_version
            _fill(crash, sighting, places[sighting.digest], Environment.ids_for([known])[known])
            if _find_crashes(project, [crash.identity]).get(crash.identity, crash.pk) != crash.pk:
                crash.identity = None  # An older reader stored two copies. Both ids stay valid.
            crash.save()
    retire_empty_traces(project, departures)
    return created


def replacement_facts(crash: Crash, sighting: UploadedCrash) -> facts.Facts:
    """Return the sighting's facts, with what the stored crash knows beyond them."""
    return sighting.facts.filled_from(crash.environment.facts).corrected(crash.corrections)


def _add_crashes(
    project: Project, sightings: list[UploadedCrash], analyses: Mapping[str, Analysis]
) -> None:
    if not sightings:
        return
    samples = {sighting.digest: sighting for sighting in reversed(sightings)}
    places = find_traces(project, samples)
    if new := [s for s in sightings if s.digest not in places and samples[s.digest] is s]:
        places |= _add_traces(project, [(s, _analysis(project, s, analyses)) for s in new])

    crashes = [
        Crash(project=project, inherits_app_version=not sighting.facts.app_version)
        for sighting in sightings
    ]
    for sighting in sightings:
        if not sighting.facts.app_version and (version := places[sighting.digest].app_version):
            sighting.facts = replace(sighting.facts, app_version=version)
    environments = Environment.ids_for(sighting.facts for sighting in sightings)
    for crash, sighting in zip(crashes, sightings, strict=True):
        _fill(crash, sighting, places[sighting.digest], environments[sighting.facts])
    Crash.objects.bulk_create(crashes)
    entries = [ledger.entry_for(c, s.facts) for c, s in zip(crashes, sightings, strict=True)]
    events.record(project, entries)
    ledger.add(project, entries)


def _fill(crash: Crash, sighting: UploadedCrash, place: Place, environment_id: int) -> None:
    crash.upload_id = sighting.upload.pk
    crash.position = sighting.position
    crash.trace_id = place.trace_id
    crash.issue_id = place.issue_id
    crash.environment_id = environment_id
    crash.identity = sighting.identity
    crash.occurred_at = facts.metadata_time(crash.corrections) or sighting.occurred_at
    crash.received_at = sighting.upload.created_at
    crash.details = packing.pack_details(sighting.crash)


def _add_traces(project: Project, new: list[tuple[UploadedCrash, Analysis]]) -> dict[str, Place]:
    serials = list(Counter.take(project, "serial", len(new)))
    keys = {analysis.signature.key for _, analysis in new}
    signatures = find_signatures(project, keys)
    founders: dict[str, tuple[Analysis, int]] = {}
    for (_, analysis), serial in zip(new, serials, strict=True):
        if analysis.signature.key not in signatures:
            founders.setdefault(analysis.signature.key, (analysis, serial))
    founded = _add_issues(project, list(founders.values()))
    signatures |= {signature.key: signature for signature in founded}

    analysed, places = [], {}
    for (sighting, analysis), serial in zip(new, serials, strict=True):
        signature_id = signatures[analysis.signature.key].pk
        analysed.append((_new_trace(project, sighting, analysis, signature_id, serial), analysis))
    Trace.objects.bulk_create([trace for trace, _ in analysed])
    save_modules(analysed)
    for trace, analysis in analysed:
        issue_id = signatures[analysis.signature.key].issue_id
        places[trace.digest] = Place(trace.pk, issue_id, trace.app_version)
        if analysis.signed_with != project.rules_fingerprint:
            requeue(Trace.objects.filter(pk=trace.pk))

    first_trace = Trace.objects.filter(signature__issue=OuterRef("pk")).order_by("serial")
    for ids in chunked(signature.issue_id for signature in founded):
        Issue.objects.filter(pk__in=ids).update(trace=Subquery(first_trace.values("pk")[:1]))
    return places


def _add_issues(project: Project, founders: list[tuple[Analysis, int]]) -> list[Signature]:
    if not founders:
        return []
    numbers = Counter.take(project, "issue_number", len(founders))
    issues = Issue.objects.bulk_create(
        Issue(
            project=project,
            number=next(numbers),
            serial=serial,
            title=analysis.signature.title,
            library=analysis.columns["library"],
            signal=analysis.columns["signal"],
        )
        for analysis, serial in founders
    )
    return Signature.objects.bulk_create(
        new_signature(analysis.signature, issue)
        for (analysis, _), issue in zip(founders, issues, strict=True)
    )


def _new_trace(
    project: Project, sighting: UploadedCrash, analysis: Analysis, signature_id: int, serial: int
) -> Trace:
    return Trace(
        project=project,
        digest=sighting.digest,
        signature_id=signature_id,
        serial=serial,
        status=Trace.Status.PROCESSED,
        due_at=None,
        packed_sample=packing.pack(sighting.crash),
        **analysis.columns,
    )


def _analysis(
    project: Project, sighting: UploadedCrash, analyses: Mapping[str, Analysis]
) -> Analysis:
    # A stack has no analysis if its trace was deleted between the look-up and the lock.
    return analyses.get(sighting.digest) or analyse(sighting.crash, project, StoredCatalog())


def _find_crashes(project: Project, identities: Iterable[UUID | None]) -> dict[UUID | None, int]:
    return {
        identity: pk
        for chunk in chunked(identities)
        for identity, pk in project.crashes.filter(identity__in=chunk).values_list("identity", "pk")
    }


def _note_repeats(
    project: Project, repeats: list[UploadedCrash], analyses: Mapping[str, Analysis]
) -> None:
    """Link each upload to the crash it repeats. A fuller copy replaces one that was cut off."""
    stored = _find_crashes(project, {sighting.identity for sighting in repeats})
    for sighting in repeats:
        crash = Crash.objects.select_related("trace", "environment").get(
            pk=stored[sighting.identity]
        )
        other_upload_id = sighting.upload.pk
        if _fullness(sighting) > len(crash.trace.sample.frames) and crash.upload_id:
            other_upload_id = crash.upload_id
            requeue(
                Trace.objects.filter(pk__in=replace_crashes(project, [(crash, sighting)], analyses))
            )
        else:
            _fill_in_blanks(project, crash, sighting.facts)
        other = Upload.objects.only("repeats").get(pk=other_upload_id)
        if crash.pk not in other.repeats:
            other.repeats.append(crash.pk)
            other.save(update_fields=["repeats"])


def _fill_in_blanks(project: Project, crash: Crash, told: facts.Facts) -> None:
    known = crash.environment.facts
    if crash.inherits_app_version and told.app_version:
        known = replace(known, app_version="")
        Crash.objects.filter(pk=crash.pk).update(inherits_app_version=False)
    filled = known.filled_from(told).corrected(crash.corrections)
    if filled != crash.environment.facts:
        with ledger.recounting(project, [crash.pk]):
            environment_id = Environment.ids_for([filled])[filled]
            Crash.objects.filter(pk=crash.pk).update(environment=environment_id)


def _fullness(sighting: UploadedCrash) -> int:
    return len(sighting.crash.frames)
