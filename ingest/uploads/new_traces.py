"""Creating the traces of new stacks, with their signatures and issues.

Call these inside `Project.locked`.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.db.models import CharField, OuterRef, Subquery, Value
from django.db.models.functions import Cast, Concat

from ingest.index.entries import NewEntry, add_entries, follow_traces
from ingest.issues.matches.new_signatures import Newcomer, match_newcomers
from ingest.issues.matches.second_stage import SecondStage
from ingest.issues.regroup import find_signatures, new_signature
from ingest.issues.variant_routes import Routes
from ingest.issues.variants import moves
from ingest.issues.variants.naming import find_or_create_variants
from ingest.models import Crash, Issue, Project, Signature, Trace, packing
from ingest.traces.analyse import Analysis, analyse, save_modules
from ingest.uploads.read import UploadedCrash
from ingest.uploads.stacks import Analyses, TraceRef, find_traces, first_of_each_stack
from symbols.base.batches import chunked, grouped
from symbols.base.jobs import requeue
from symbols.builds.catalog import StoredCatalog


class _NewTrace(NamedTuple):
    sample: UploadedCrash
    analysis: Analysis
    serial: int


def free_trace_hashes(project: Project, trace_hashes: Iterable[str]) -> None:
    """Take these hashes from the traces of issues that are being deleted, for new ones to use."""
    for chunk in chunked(trace_hashes):
        doomed = project.traces.filter(digest__in=chunk, signature__issue__is_deleted=True)
        doomed.update(digest=Concat(Value("deleted "), Cast("pk", CharField())))


def find_or_create_traces(
    project: Project, uploaded: list[UploadedCrash], analyses: Analyses
) -> dict[str, TraceRef]:
    samples = first_of_each_stack(uploaded)
    traces = find_traces(project, samples)
    unknown = [sample for sample in samples.values() if sample.trace_hash not in traces]
    if unknown:
        free_trace_hashes(project, [sample.trace_hash for sample in unknown])
        serials = project.take_serials(len(unknown))
        new = [
            _NewTrace(sample, _analysis(project, sample, analyses), next(serials))
            for sample in unknown
        ]
        traces |= _create_traces(project, new)
    return traces


def create_sibling_trace(
    project: Project, crash: Crash, uploaded: UploadedCrash, analyses: Analyses
) -> TraceRef:
    """Create a trace for a new reading of a crash, with the old trace's signature and serial."""
    old = Trace.objects.only("signature", "home", "variant", "serial", "chosen").get(
        pk=crash.trace_id
    )
    analysis = _analysis(project, uploaded, analyses)
    trace = _unsaved_trace(project, _NewTrace(uploaded, analysis, old.serial), old.signature_id)
    trace.home_id, trace.chosen = old.home_id, old.chosen
    trace.variant_id = old.variant_id
    trace.save()
    save_modules([(trace, analysis)])
    return TraceRef(trace.pk, old.signature.issue_id)


def _create_traces(project: Project, new: list[_NewTrace]) -> dict[str, TraceRef]:
    signatures = find_signatures(project, {each.analysis.signature.key for each in new})
    variant_ids = find_or_create_variants(project, [each.analysis.site for each in new])
    routes = Routes(project, variant_ids.values())
    unclaimed = [
        each
        for each in new
        if not routes.split_for(each.analysis.signature.key, variant_ids[each.analysis.site], None)
    ]
    created = _create_issues(project, _first_of_each_new_signature(unclaimed, signatures))
    signatures |= {signature.key: signature for signature in created}

    analysed = []
    for each in new:
        signed, variant_id = each.analysis.signature, variant_ids[each.analysis.site]
        signature = routes.signature_for(signed, variant_id, signatures.get(signed.key))
        trace = _unsaved_trace(project, each, signature.pk)
        trace.signature, trace.variant_id = signature, variant_id
        analysed.append((trace, each.analysis))
    Trace.objects.bulk_create([trace for trace, _ in analysed])
    save_modules(analysed)
    _match_and_index(project, created, analysed)
    follow_traces(project, routes.chosen_ids)
    _follow_splits(project, routes, [trace for trace, _ in analysed], created)

    traces = {}
    for trace, analysis in analysed:
        traces[trace.digest] = TraceRef(trace.pk, trace.signature.issue_id)
        if analysis.signed_with != project.rules_fingerprint:  # The rules changed meanwhile.
            requeue(Trace.objects.filter(pk=trace.pk))
    _point_issues_at_first_traces(created)
    return traces


def _point_issues_at_first_traces(created: list[Signature]) -> None:
    first_trace = Trace.objects.filter(signature__home=OuterRef("pk")).order_by("serial")
    for ids in chunked(signature.home_id for signature in created):
        Issue.objects.filter(pk__in=ids).update(trace=Subquery(first_trace.values("pk")[:1]))


def _match_and_index(
    project: Project, created: list[Signature], analysed: list[tuple[Trace, Analysis]]
) -> None:
    by_signature = grouped(analysed, lambda pair: pair[0].signature_id)
    newcomers, entries, stage = [], [], None
    for signature in created:
        trace, analysis = by_signature[signature.pk][0]
        newcomers.append(Newcomer(signature, trace.pk, analysis.outline))
        entries.append(NewEntry(signature.pk, trace.pk, analysis.outline))
        stage = stage or analysis.second_stage
    match_newcomers(project, newcomers, stage or SecondStage(StoredCatalog()))
    add_entries(project.pk, entries)


def _follow_splits(
    project: Project, routes: Routes, traces: list[Trace], created: list[Signature]
) -> None:
    """A new signature may have joined an issue that some of its sites were split off."""
    joined = {signature for signature in created if signature.issue_id != signature.home_id}
    for trace in traces:
        if trace.signature in joined and routes.is_split(trace.variant_id):
            issue = Issue.objects.get(pk=trace.signature.issue_id)
            if split := routes.split_for(trace.signature.key, trace.variant_id, issue):
                moves.take_new(project, split, trace)


def _first_of_each_new_signature(
    new: list[_NewTrace], known: Mapping[str, Signature]
) -> list[_NewTrace]:
    firsts: dict[str, _NewTrace] = {}
    for each in new:
        if each.analysis.signature.key not in known:
            firsts.setdefault(each.analysis.signature.key, each)
    return list(firsts.values())


def _create_issues(project: Project, firsts: list[_NewTrace]) -> list[Signature]:
    """Create an issue and a signature for each of these traces, and return the signatures."""
    if not firsts:
        return []
    numbers = project.take_issue_numbers(len(firsts))
    issues = Issue.objects.bulk_create(
        Issue(
            project=project,
            number=next(numbers),
            serial=first.serial,
            title=first.analysis.signature.title,
            library=first.analysis.columns["library"],
            signal=first.analysis.columns["signal"],
            kind=first.analysis.columns["kind"],
        )
        for first in firsts
    )
    return Signature.objects.bulk_create(
        new_signature(first.analysis.signature, issue)
        for first, issue in zip(firsts, issues, strict=True)
    )


def _unsaved_trace(project: Project, new: _NewTrace, signature_id: int) -> Trace:
    return Trace(
        project=project,
        digest=new.sample.trace_hash,
        signature_id=signature_id,
        serial=new.serial,
        status=Trace.Status.PROCESSED,
        due_at=None,
        packed_sample=packing.pack(new.sample.crash),
        **new.analysis.columns,
    )


def _analysis(project: Project, uploaded: UploadedCrash, analyses: Analyses) -> Analysis:
    # A stack has no analysis if its trace was deleted between the look-up and the lock.
    return analyses.get(uploaded.trace_hash) or analyse(uploaded.crash, project, StoredCatalog())
